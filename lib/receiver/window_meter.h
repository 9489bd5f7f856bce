// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/worker_pool.h"
#include "frame_meter.h"

namespace gr::subspace {

//! Measures a window's frames, in double when float would lose a weak emitter under a strong one,
//! and tells the DC offset from a carrier beside it.
class window_meter
{
public:
    window_meter(int n, int frames, worker_pool& pool);

    const measured_window& measure(const sample_window& samples, bool remove_dc,
                                   meter_memory& memory);

    //! A window of one frame, with no samples.
    const measured_window& adopt(const cmatrix& covariance, std::size_t snapshots);

    const measured_window& window() const { return d_window; }

    //! The loaded pooled covariance and its Cholesky factor. Valid if any frame was usable.
    const cmatrix& factor() const { return d_factor; }
    const cmatrix& factored() const { return d_loaded; }

    //! Whether the frames' means hold more than a DC offset.
    bool means_matter() const { return d_means_matter; }

private:
    void measure_frames(const meter_memory& memory);
    void pool_frames();
    void factor_pooled();
    bool replace_not_finite();
    bool update(meter_memory& memory);
    bool means_rotate();
    void restore_means(bool keep_offset);

    worker_pool& d_pool;
    std::vector<frame_meter> d_meters; //!< one a worker
    measured_window d_window;
    std::vector<const sample*> d_rows; //!< while a channel is replaced
    std::vector<sample> d_zeros;
    cvector d_mean;
    cmatrix d_loaded;
    cmatrix d_factor;
    bool d_definite = false;
    cmatrix d_wander; //!< [frames, n]
    bool d_means_matter = false;
};

} // namespace gr::subspace
