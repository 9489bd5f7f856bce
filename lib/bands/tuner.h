// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sample_queue.h"

#include <gnuradio/subspace/bands/tuning.h>

#include <volk/volk_alloc.hh>

#include <functional>
#include <vector>

namespace gr::subspace {

//! Mixes, filters and decimates all channels alike, so that their relative phases stay:
//!
//!     y[k] = sum over t of h[t] x[k D + t] exp(-j 2 pi f (k D + t))
//!
//! h is flat over the bandwidth, and 80 dB down from 1.25 times it. It runs in two stages whose
//! taps carry the mixing, so nothing is rotated at the input's rate. Frequencies are fractions of
//! that rate. The output does not depend on how the input is cut.
class tuner
{
public:
    using handler = std::function<void(const sample_view&)>; //!< gets [channels, some samples]

    //! With `remove_dc`, the receiver's own DC offset is taken out of a channel that holds it.
    tuner(int channels, int decimation, double offset, double bandwidth, bool remove_dc);

    int decimation() const { return d_decimation; }
    double widest_bandwidth() const;

    //! Acts from the next output sample on. The filter's edges stay as steep as they were.
    void retune(double offset, double bandwidth);

    //! The input is broken here. The output fades out and in around a break, which would splash
    //! strong neighbours into the channel. The end and each retune are breaks too.
    void cut() { d_break = d_stages.front().input.end(); }

    //! Takes in[c][first...]; null stands for zeros.
    void push(const sample* const* in, std::size_t first, std::size_t count, const handler& take);

    //! Gives the rest: ceil(samples / decimation) in all.
    void finish(const handler& take);

    std::int64_t produced() const { return d_stages.back().produced; }

private:
    struct stage {
        int step;
        int reach; //!< taps on either side of the middle one
        sample_queue input;
        volk::vector<float> taps; //!< as the kernel takes them
        std::int64_t produced = 0;

        void design(double offset, double width);
        std::int64_t due(std::int64_t input_end) const;
        void filter(std::int64_t count, sample_queue& out, const sample* const* from = nullptr,
                    std::int64_t first = 0);
        void pass(const sample* const* in, std::int64_t first, std::int64_t count,
                  sample_queue& out);
    };

    float gain_at(std::int64_t position) const;
    void remove_dc(std::int64_t first, std::int64_t count);
    void fade_at_break(std::int64_t first, std::int64_t count);
    void mix_down(std::int64_t first, std::int64_t count);

    int d_decimation;
    double d_edge; //!< the width of the filter's edges
    bool d_remove_dc;
    bool d_holds_dc = false;
    double d_turn = 0; //!< cycles for each output sample
    std::vector<stage> d_stages;
    sample_queue d_output;
    std::vector<sample> d_turns; //!< over one run of output samples
    std::vector<cdouble> d_dc;
    double d_dc_samples = 0;
    std::int64_t d_break = 0;                                        //!< the last, in input samples
    std::int64_t d_limit = std::numeric_limits<std::int64_t>::max(); //!< of the output
};

} // namespace gr::subspace
