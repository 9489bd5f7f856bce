// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/recovery/settings.h>

namespace gr::subspace {

//! `frame_statistics` items on input 0 and `decision` items on input 1; `noise_model` items out.
//!
//! Pools the frames of each decision's window, and splits their covariance into noise and a signal
//! subspace of the decided dimension. Interference is given as `training`, or learnt from windows
//! that hold nothing else; with neither, CoNo-SBL tells it from the sources blindly.
//!
//! Such windows are those under a `train` tag, or those that a message on the port `train` asks
//! for: a number of windows, true until false, or the symbol `forget`. Each run of them replaces
//! what was known before.
class noise_subspace : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<noise_subspace>;

    static sptr make(int channels, const training_data& training = {});

    //! The next windows of each band hold interference and noise alone. 0 ends a run.
    virtual void train(int windows) = 0;

    //! Replaces what is known of the interference. Empty data forgets it.
    virtual void set_training(const training_data& training) = 0;
};

} // namespace gr::subspace
