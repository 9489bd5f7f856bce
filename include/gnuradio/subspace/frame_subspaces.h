// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

//! Cuts the antennas' streams into frames, and sub-bands if asked, models the receiver over each
//! window of frames, and emits every frame's signal subspace.
//!
//! Output 0 is `frame_subspace` items and the optional output 1 `frame_statistics` items. With
//! bands, each window's items come band by band. The tags of tags.h are read on input 0. A message
//! on `quiet` calls `learn_noise`: with an integer as it is, with false as 0, with true without
//! end, and with anything else for 16 windows.
class frame_subspaces : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<frame_subspaces>;

    //! Takes samples that Align has passed, so `calibration` applies to the noise capture alone.
    static sptr make(int channels, const sensing_settings& settings = {});

    //! With Align, its message ports included, built in. That saves a copy of every sample.
    static sptr make_with_align(int channels, const sensing_settings& settings = {});

    //! Before the flowgraph starts: makes output 1 carry one item a window, the mean of its
    //! frames'. That is all that Noise Subspace needs when the averaging is in blocks.
    virtual void pool_statistics() = 0;

    //! The band is quiet for the next `windows`: learn its noise, and then count in the calibrated
    //! mode. 0 ends the learning now.
    virtual void learn_noise(int windows) = 0;

    virtual void set_tolerance_db(double tolerance_db) = 0;
    virtual void set_false_alarm(double false_alarm) = 0;

    //! For a retune that carries no tag. With `unknown`, the tags decide again.
    virtual void set_frequency(double frequency_hz) = 0;
};

} // namespace gr::subspace
