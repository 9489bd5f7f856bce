// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

//! How much of some beams a short filter on other waveforms can predict.
class lag_regression
{
public:
    //! The filters reach `reach` samples either way.
    lag_regression(const sample_matrix& beams, int reach) : d_beams(beams), d_reach(reach) {}

    void add_predictor(const waveform& predictor);

    //! The covariance that the filters take out of the beams' mixtures in the columns of
    //! `mixtures`. `ridge` holds their gain down.
    cmatrix explained(const cmatrix& mixtures, double ridge) const;

    //! What the filters leave of the first beam.
    Eigen::RowVectorXcf residual(double ridge) const;

private:
    //! With the loaded Gram matrix C C^H and the cross terms x: (C^-1 x)^H, and the filters'
    //! adjoint.
    std::pair<cmatrix, cmatrix> solve(const cmatrix& mixtures, double ridge) const;

    const sample_matrix& d_beams;
    int d_reach;
    std::vector<Eigen::Matrix<sample, 1, Eigen::Dynamic>> d_predictors;
    cmatrix d_gram;  //!< [taps, taps]
    cmatrix d_cross; //!< [taps, beams]
};

} // namespace gr::subspace
