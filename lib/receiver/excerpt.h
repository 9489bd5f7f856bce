// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "typical_frames.h"

namespace gr::subspace {

using waveform = Eigen::Ref<const Eigen::Matrix<sample, 1, Eigen::Dynamic>>;

//! Some of a window's samples, without DC, for the tests that look at waveforms. Frames that are
//! not typical become zeros, and the ends of each piece are tapered.
class excerpt
{
public:
    static constexpr std::size_t longest = 8192;

    //! How a window that is longer is cut down.
    enum shape {
        pieces,  //!< from all over it
        stretch, //!< its middle
        thinned, //!< every so many samples
    };

    excerpt(const measured_window& window, const typical_frames& typical, shape cut = pieces);

    bool is_whole() const { return d_window.samples.length <= longest; }

    //! Whether it is the same as `pieces` would be.
    bool is_plain() const { return is_whole() && d_dc.size() == 0; }

    //! Row i is row i of `weights` times the snapshots.
    sample_matrix beams(const cmatrix& weights) const;

    //! What is taken off the samples of a frame.
    const cvector& dc(int frame) const
    {
        return d_dc.size() > 0 ? d_dc : d_window.frames[frame].dc;
    }

    //! Samples in a row that came from one frame.
    Eigen::Index run_length() const;

private:
    const measured_window& d_window;
    const typical_frames& d_typical;
    std::size_t d_pieces = 1;
    std::size_t d_piece; //!< its length
    std::size_t d_stride = 1;
    cvector d_dc; //!< of the whole window, or empty if each frame has its own
};

//! out = W^H x, for the rows x. What is not finite becomes 0.
void combine_rows(const sample* const* rows, const Eigen::MatrixXcf& weights,
                  Eigen::Ref<sample_matrix> out);

//! The product of the two.
sample_matrix mix_rows(const cmatrix& weights, const sample_matrix& rows);

//! The mean of a(t + lag) conj(b(t)), with zeros beyond the ends.
cdouble lag_product(const waveform& a, const waveform& b, int lag);

inline double power_of(const waveform& a) { return lag_product(a, a, 0).real(); }

//! The same for all lags from `first` to `last`, which is quicker than one by one.
cvector lag_products(const waveform& a, const waveform& b, int first, int last);

//! Entry i of `sums` is the sum of rows(i, t) conj(rows(row, t)), over `length` t from `start` on.
void row_products(const sample_matrix& rows, Eigen::Index row, Eigen::Index start,
                  Eigen::Index length, cdouble* sums);

//! Entry (i, j) is the `lag_product` of rows i and j.
cmatrix lagged_covariance(const sample_matrix& rows, int lag);

//! 1 + 2 sum |rho(lag)|^2: 1 if the waveform is white, and else about its oversampling factor.
//! Lags beyond `reach` times the sum so far are left out, and with them a weak carrier's.
double samples_per_snapshot(const waveform& a, double reach = HUGE_VAL);

} // namespace gr::subspace
