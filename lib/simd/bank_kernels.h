// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gr::subspace::simd {

//! The windows of the filter bank. Lengths count floats, and the outputs overlap no input.
struct bank_kernels {
    //! out[i] = in[i] taps[i / 2] + in[length + i] taps[(length + i) / 2]
    void (*fold)(const float* in, const float* taps, int length, float* out);

    //! sums[i] += in[i] taps[i]
    void (*add_products)(const float* in, const float* taps, int length, float* sums);
};

} // namespace gr::subspace::simd
