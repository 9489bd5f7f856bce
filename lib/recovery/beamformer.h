// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/recovery/items.h>

namespace gr::subspace {

//! Holds samples until their window's weights are known, and combines them.
class beamformer
{
public:
    beamformer(int channels, int ports);

    //! Takes over a result's weights, unless it was skipped.
    void steer(const recovery_result& result);

    //! The id of the source on a port, or 0.
    std::uint32_t source_on(int port) const { return d_ids[port]; }

    //! Writes `count` samples of a port's waveform. Non-finite ones become zero.
    void combine(const sample* const* in, int count, int port, sample* out) const;

    //! Throws std::invalid_argument if samples pile up beyond the longest windows.
    void hold(const sample* const* in, int count);
    std::size_t held() const { return d_held; }
    //! How many of them `release` can give at once.
    std::size_t releasable() const { return std::min(d_held, d_store[0].size() - d_begin); }
    //! The oldest held samples, which stay valid until the next `hold`.
    const sample* const* release(std::size_t count);
    void drop_held() { d_begin = d_held = 0; }

private:
    Eigen::MatrixXcf d_weights; //!< a column for each port
    std::vector<std::uint32_t> d_ids;
    std::vector<std::vector<sample>> d_store; //!< a ring for each channel; only grows
    std::vector<const sample*> d_released;
    std::size_t d_begin = 0;
    std::size_t d_held = 0;
};

} // namespace gr::subspace
