// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/simulation/emitter.h>

#include <memory>

namespace gr::subspace {

struct scene_settings {
    explicit scene_settings(antenna_array array) : array(std::move(array)) {}

    antenna_array array;
    std::vector<emitter> emitters;
    //! Receiver faults by name, such as "gain:3,dc,col:4". docs/simulation.md lists them.
    std::string impairments;
    double noise_power = 1;
    int frame_len = 0;      //!< the time step of bursts, gain steps and fading; 0: 64 per channel
    std::uint64_t seed = 0; //!< decides everything that is random
    std::uint64_t take = 0; //!< another take has the same hardware and paths, and new samples

    int frame_samples() const { return frame_len > 0 ? frame_len : 64 * array.size(); }
};

//! What an array receives from some emitters, through an imperfect receiver.
//!
//! The samples depend on the settings alone, not on how many are asked for at a time.
class scene
{
public:
    explicit scene(const scene_settings& settings);
    scene(scene&&) noexcept;
    scene& operator=(scene&&) noexcept;
    ~scene();

    const scene_settings& settings() const;

    //! Writes the next `count` samples to each of `row_count` rows. The channels come first.
    //! Further rows get what each emitter sent, at unit power.
    void generate(sample* const* rows, int row_count, std::size_t count);

    //! The next samples, as [channels, count] or [channels + emitters, count].
    sample_matrix generate(std::size_t count, bool with_waveforms = false);

    //! Changes the emitters, but not their number, from the next internal block on.
    void set_emitters(const std::vector<emitter>& emitters);

    //! [channels, emitters]: the response to each unit waveform, summed over its arrivals.
    cmatrix signatures() const;

    //! A QPSK emitter's first symbols. Symbol k peaks at sample k round(1 / bandwidth).
    std::vector<sample> symbols(int emitter_index, std::size_t count) const;

    //! The same receiver at steady gain, with nothing on the air: a noise-only capture.
    scene quiet() const;

private:
    struct state;
    std::unique_ptr<state> d_state;
};

//! A test scene for counting: `sources` noise-like emitters on random orthogonal signatures, each
//! `snr_db` over one channel's noise in total. `names` holds impairments, and also "ideal",
//! "range", "multi", "echo:D", "doppler:F", "duty:M", "fade", "iq:DB" and "q8:LSB:DB", which change
//! the sources. The true count is the number of emitters.
scene_settings scenario(const std::string& names, int channels, int sources, std::uint64_t seed,
                        double snr_db = 10, int frame_len = 0);

//! Ten transmitters of all kinds, of 0 to 45 dB, with the times and widths that they would have at
//! 2.4 MS/s. The seed varies their bearings, frequencies and starts.
std::vector<emitter> busy_band(std::uint64_t seed);

} // namespace gr::subspace
