// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

namespace gr::subspace {

//! The matrix T that turns a signal subspace H into the emitters' signatures H T.
//!
//! Independent waveforms make T unitary, and the covariance says no more. Training, the waveforms
//! and the geometry each say how much of one column has leaked into another, with a variance.
class mixing
{
public:
    //! Takes the columns that training and the waveforms give, trained ones first. The others are
    //! the eigenvectors that remain, the weakest first.
    void start(const noise_model& model, bool with_waveforms);

    //! Makes `column` that of a signature, and returns the energy that this has outside the
    //! subspace.
    double locate(matrix_in signature, cvector& column);

    //! Makes column j that of an emitter known from earlier, or the like one that the waveforms
    //! gave. False, and no change, if it is not independent of those before it.
    bool adopt(int j, matrix_in column);

    //! Completes the first `adopted` columns. False if that leaves out one that the waveforms gave.
    bool finish_adopting(int adopted);

    //! Takes back all that has been changed since then.
    void revert() { d_columns = d_start; }

    int rank() const { return d_model->rank; }
    auto column(int j) { return d_columns.col(j); }
    cmatrix& columns() { return d_columns; }
    const cmatrix& signatures(); //!< H T
    double energy(int j) const;  //!< of a signature

    //! The variance of a leak between two columns, before the geometry has its say. 1 is unknown.
    double doubt(int j, int k) const { return std::min(d_doubts(j), d_doubts(k)); }
    bool used_waveforms() const { return d_doubts.minCoeff() < 1; }

    //! Sets the variance of signature j's error at each antenna, as its fit shows it.
    void set_error(int j, double variance) { d_errors(j) = variance; }

    //! Makes the columns as nearly orthogonal as independent waveforms would leave them.
    void decorrelate();

    //! Fills in each emitter's signature, power and weights.
    void finish(std::vector<resolved_emitter>& emitters);

private:
    bool is_new(int j, double least_share);
    void complete(int known);

    const noise_model* d_model = nullptr;
    double d_elements = 0;
    cmatrix d_columns, d_start; //!< [rank, rank]
    cmatrix d_signatures;       //!< [n, rank]
    rvector d_doubts, d_errors, d_start_doubts;
    cmatrix d_overlap, d_kept, d_work;
    rmatrix d_leak_variance;
    cvector d_column, d_rest;
};

//! Replaces signatures Z, whitened and scaled by their amplitudes, by the combiners
//! Z (Z^H Z + I)^-1 of least mean square error. `work` is square, with a row for each signature.
void make_combiners(matrix_out signatures, matrix_out work);

} // namespace gr::subspace
