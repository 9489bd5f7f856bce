// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channel_corrector.h"

#include <gnuradio/subspace/array/slip_finder.h>

namespace gr::subspace {

//! Corrects a stream of all channels: the calibration first, then the slips that remain.
//! It keeps no samples. The caller shows it the input around the next output sample.
class aligner
{
public:
    //! The most input that it reads before the next output sample, and from it on.
    static constexpr int behind = 2 * max_slip + 2 + channel_corrector::max_reach;
    static constexpr int ahead = max_slip + 1 + slip_finder::look_ahead;

    aligner(int channels, bool realign);

    //! Also forgets the slips, which were relative to the old responses. Empty for none.
    void set_responses(const std::vector<channel_response>& responses);
    void restart();
    void set_crossing(double samples) { d_finder.set_crossing(d_crossing = samples); }

    const std::vector<int>& slips() const { return d_finder.delays(); }
    const std::vector<double>& exact_slips() const { return d_finder.exact_delays(); }

    //! The input needed, from the next output sample on, to make progress.
    int input_needed() const;

    //! Looks for slips if that is due. `in` points at the next output sample's input, and `length`
    //! samples follow; that may be fewer than `input_needed` only at the end of the stream.
    void prepare(const sample* const* in, int length);

    //! How many samples `correct` can give before `prepare` must run again.
    int possible_output(int length, bool at_end) const;

    void correct(const sample* const* in, int length, int count, sample* const* out);

    //! Whether `correct` would only copy each channel from its `shifts` on, or with no shift at
    //! all. Then `skip` may stand in for it.
    bool only_shifts(int length, int count) const;
    bool changes_nothing() const;
    const std::vector<int>& shifts() const { return d_shifts; }
    void skip(int count) { d_until_check -= d_realign ? count : 0; }

private:
    int reach_ahead() const;
    void make_correctors();

    std::vector<channel_response> d_responses;
    std::vector<channel_corrector> d_correctors; //!< of the responses and the slips together
    std::vector<int> d_shifts;                   //!< their whole delays
    double d_crossing = 0;
    slip_finder d_finder;
    std::vector<const sample*> d_calibrated;
    int d_latest = 0; //!< the largest whole delay of the calibration
    int d_until_check = 0;
    bool d_realign;
};

} // namespace gr::subspace
