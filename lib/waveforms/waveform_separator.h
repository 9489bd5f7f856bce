// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "common/joint_diagonaliser.h"

namespace gr::subspace {

//! Unmixes independent waveforms by their own statistics, with no geometry or calibration.
//!
//! Once the beams' signals are white, z = U s + noise for a unitary U. That U makes diagonal both
//! the covariances at a few lags, which tell different spectra apart, and the matrices of
//! fourth-order cumulants, which tell apart any but Gaussian signals. That leaves an error as
//! large as the waveforms' chance correlation. A waveform of constant envelope, such as FM, shows
//! its weights far more exactly, and gets those.
class waveform_separator
{
public:
    static constexpr int most_waveforms = 16;
    static constexpr int fewest_samples = 256;

    //! The first `count` rows of `beams` hold the mixtures, without DC and each with its own noise
    //! of unit power. A further row, if there is one, holds that noise alone and shows its colour.
    void run(const sample_matrix& beams, int count);

    //! [count, count]: column j is waveform j's amplitude in each beam.
    const cmatrix& signatures() const { return d_signatures; }

    //! For each, the variance of the share of another that it holds by mistake. It is 1 if the
    //! waveforms cannot tell: Gaussian ones of one spectrum.
    const rvector& doubts() const { return d_doubts; }

private:
    void moments(const sample_matrix& rows, int count, cmatrix& covariance);
    void add_lags(const sample_matrix& beams);
    void add_cumulants(Eigen::Index first);
    void measure_doubts();
    double flatten_envelope(cvector& weights) const;
    void use_constant_envelopes();

    hermitian_eigen d_eigen;
    rvector d_noise; //!< the power of each white beam's
    sample_matrix d_white, d_products;
    matrix_stack d_matrices;
    cmatrix d_covariance, d_lagged, d_toeplitz, d_mixing, d_signatures;
    cvector d_mean;
    rvector d_doubts;
    std::vector<const float*> d_rows;
};

} // namespace gr::subspace
