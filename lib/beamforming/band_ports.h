// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/recovery/items.h>

namespace gr::subspace {

//! Shares the waveform ports among the sources of all sub-bands. Those with one signature get one
//! port and one phase, so that a signal over several bands comes out whole.
class band_ports
{
public:
    explicit band_ports(int ports) : d_ports(ports) {}

    //! Sets the sources' ports, and turns their signatures and weights.
    void assign(recovery_result& result);

private:
    struct holder {
        cvector signature; //!< a running mean; empty while the port has never been used
        std::vector<std::uint64_t> ends; //!< of the last window in which each band had it, or 0
        std::uint64_t end = 0;           //!< the latest of those
    };

    int most_alike(const cvector& signature, const extent& span) const;

    std::vector<holder> d_ports;
};

} // namespace gr::subspace
