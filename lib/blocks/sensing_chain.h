// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/hier_block2.h>
#include <gnuradio/subspace/align.h>
#include <gnuradio/subspace/frame_subspaces.h>
#include <gnuradio/subspace/order_fit.h>
#include <gnuradio/subspace/subspace_average.h>

namespace gr::subspace {

//! Make an inner block's message port one of the hierarchical block's own.
void pass_messages_in(gr::hier_block2& parent, const char* port, const gr::basic_block_sptr& to);
void pass_messages_out(gr::hier_block2& parent, const char* port, const gr::basic_block_sptr& from);

//! The blocks from the antennas to the decisions, as both hierarchical blocks hold them.
struct sensing_chain {
    //! Connects them to the inputs of `parent`, and passes their message ports through it.
    //! Frame Subspaces aligns for itself unless another block `needs_aligned` samples.
    sensing_chain(gr::hier_block2& parent, int channels, const sensing_settings& settings,
                  bool needs_aligned = false);

    void set_frequency(double frequency_hz);
    std::string failure() const;

    align::sptr aligned; //!< null unless asked for
    frame_subspaces::sptr frames;
    subspace_average::sptr average;
    order_fit::sptr fit;
};

} // namespace gr::subspace
