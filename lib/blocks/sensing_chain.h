// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/hier_block2.h>
#include <gnuradio/subspace/align.h>
#include <gnuradio/subspace/frame_subspaces.h>
#include <gnuradio/subspace/order_fit.h>
#include <gnuradio/subspace/tune.h>

namespace gr::subspace {

//! Make an inner block's message port one of the hierarchical block's own.
void pass_messages_in(gr::hier_block2& parent, const char* port, const gr::basic_block_sptr& to);
void pass_messages_out(gr::hier_block2& parent, const char* port, const gr::basic_block_sptr& from);

//! The blocks from the antennas to the decisions, as both hierarchical blocks hold them.
struct sensing_chain {
    //! Connects them to the inputs of `parent`, and passes their message ports through it.
    //! Frame Subspaces aligns for itself unless another block `needs_aligned` samples.
    sensing_chain(gr::hier_block2& parent, int channels, const sensing_settings& settings,
                  bool needs_aligned = false, bool live = false);

    void set_frequency(double frequency_hz);
    std::string failure() const;

    //! Throws std::invalid_argument if the chain was made without tuning.
    tune& tuning_block() const;

    //! The block whose outputs are the samples that are analysed, if any `needs_aligned` ones.
    gr::basic_block_sptr samples() const { return tuned ? gr::basic_block_sptr(tuned) : aligned; }

    align::sptr aligned; //!< null unless asked for, or ahead of `tuned`
    tune::sptr tuned;    //!< null unless the settings name a channel
    frame_subspaces::sptr frames;
    order_fit::sptr fit;
};

} // namespace gr::subspace
