// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/bands/tuning.h>
#include <gnuradio/subspace/failure_record.h>

namespace gr::subspace {

//! Tunes all antennas to one radio channel, and keeps their relative phases.
//!
//! Output sample k is centred on input sample k `decimation`. The tags of input 0 come out on every
//! output, with `rx_rate`, `rx_freq` and `rx_time` made right, and `tuned_offset` added.
//!
//! A message on the port "tune" moves it: a number as for `set_tune`, or a dictionary or pair with
//! `freq`, `offset` or `bandwidth`. A frequency outside the band is logged and ignored.
class tune : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<tune>;

    //! `sample_rate` and `frequency_hz` are the input's, and may be left to its tags. Until a tag
    //! or a setting gives a frequency, `assumed_frequency_hz` holds.
    static sptr make(int channels, const tuning& channel, double sample_rate = unknown,
                     double frequency_hz = unknown, bool remove_dc = true,
                     double assumed_frequency_hz = unknown);

    //! A radio frequency within the band, or else an offset.
    virtual void set_tune(double tune_hz) = 0;

    //! The output rate stays, so the bandwidth reaches 0.8 times that at least, and never more than
    //! it.
    virtual void set_bandwidth(double bandwidth_hz) = 0;

    //! The input's centre, for a retune that carries no tag.
    virtual void set_frequency(double frequency_hz) = 0;
};

} // namespace gr::subspace
