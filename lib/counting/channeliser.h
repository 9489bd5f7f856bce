// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/worker_pool.h"
#include "simd/polyphase_kernels.h"
#include "window_store.h"

#include <memory>

namespace gr::subspace {

//! A critically sampled polyphase bank. Band b is centred (b - bands / 2) / bands cycles a sample
//! from the tuned frequency. It is flat over 3/4 of its width, and 80 dB down from 0.09 of a width
//! beyond its edge.
//!
//! Output m is made from the input from sample m x bands onwards. None is made from a partly
//! filled filter, whose start would splash a strong signal over all bands.
class channeliser
{
public:
    //! Output samples that the filter's length holds back.
    static constexpr int lookahead = simd::polyphase_taps - 1;

    channeliser(int channels, int bands, worker_pool& pool);
    ~channeliser();

    //! Takes as much input as the store's `room` needs, and returns how much that was.
    //! Advances `filled` by the samples that it adds to each row.
    std::size_t push(const sample* const* channels, std::size_t offset, std::size_t count,
                     window_store& store, std::size_t& filled, std::size_t room);

    //! Makes what outputs it can, and forgets the rest of the input.
    void finish(window_store& store, std::size_t& filled);

private:
    struct transform;

    void filter(window_store& store, std::size_t& filled);

    int d_bands;
    worker_pool& d_pool;
    std::ptrdiff_t d_stride;
    std::vector<float> d_taps;
    std::size_t d_capacity;
    std::vector<std::vector<sample>> d_history;
    std::size_t d_held = 0;
    std::vector<std::unique_ptr<transform>> d_transforms; //!< one a worker
};

} // namespace gr::subspace
