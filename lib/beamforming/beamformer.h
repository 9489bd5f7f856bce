// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bin_beams.h"

#include <gnuradio/subspace/recovery/items.h>

#include <deque>
#include <optional>

namespace gr::subspace {

//! Holds samples until their window's sources are known, and makes each one's waveform.
//!
//! A port takes the window's own weights, unless weights that follow fading or that differ from
//! bin to bin do better. Those cost more, so they are tried ever more rarely while they do not.
//! Each stretch is made a little too long, and fades into the next. The output does not depend on
//! how the input is cut.
class beamformer
{
public:
    //! Gets a port's next samples, and the id of their source, or 0 if the port is idle.
    using handler = std::function<void(int port, std::uint32_t id, const sample*, int count)>;

    beamformer(int channels, int ports);

    //! Throws std::invalid_argument if samples pile up beyond the longest windows.
    void hold(const sample* const* in, int count);

    //! Takes over a result's sources, unless it was skipped.
    void steer(const recovery_result& result);
    std::size_t waiting_windows() const { return d_windows.size(); }

    //! Hands on what the samples and results so far allow, for the first `ports`.
    void run(int ports, const handler& take);

    //! The rest of the samples keep the last sources.
    void finish(int ports, const handler& take);

private:
    struct beam {
        int port;
        int band;
        std::uint32_t id;
        cvector signature;
        cvector weights;
        bool alone;      //!< no other source is listed
        bool outpowered; //!< a stronger one is, or there is interference
        bool weakest;
    };

    struct window {
        std::int64_t end = 0;
        int bands = 1;
        bool complete = true;  //!< all its bands have come
        bool continues = true; //!< no gap or retune lies before it
        double sample_rate = unknown;
        std::vector<beam> beams;
    };

    struct port_state {
        std::uint32_t id = 0;
        int wait = 0;          //!< stretches until the costlier weights are tried again
        int rest = 0;          //!< what `wait` was last set to
        bool followed = false; //!< whether the last stretch followed fading
        sample gain = 1;       //!< makes up for steps between one stretch's weights and the next's
        Eigen::VectorXcf weights{}; //!< the last window's own
        std::vector<sample> overhang{};
    };

    void prepare_for(int bands);
    void form(const window& now, int count, int ports, const handler& take);
    bool form_whole_band(const beam& source, const window& now, const held_samples& samples,
                         port_state& state);
    void form_bands(const window& now, int port, const held_samples& samples);
    bin_beams& analysed(const held_samples& samples);
    void join(port_state& state, int count, bool followed, bool continues);

    sample_queue d_input;
    std::int64_t d_next = 0; //!< the next output sample
    std::int64_t d_length = std::numeric_limits<std::int64_t>::max();
    std::deque<window> d_windows;
    window d_latest;
    std::vector<port_state> d_ports;

    int d_bin_count = 0;
    int d_margin = 0;  //!< samples that a stretch needs on either side
    int d_longest = 0; //!< stretch
    std::optional<bin_beams> d_bins;
    bool d_analysed = false;
    sample_matrix d_bin_weights;
    std::vector<sample> d_out;
};

} // namespace gr::subspace
