// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <complex>
#include <limits>

namespace gr::subspace {

using sample = std::complex<float>;
using cdouble = std::complex<double>;
using cmatrix = Eigen::MatrixXcd;
using cvector = Eigen::VectorXcd;
using rmatrix = Eigen::MatrixXd;
using rvector = Eigen::VectorXd;

//! [channels, samples] with each channel contiguous, like a NumPy array.
using sample_matrix = Eigen::Matrix<sample, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using sample_view = Eigen::Ref<const sample_matrix>;

constexpr double pi = 3.14159265358979323846;
constexpr int max_channels = 256;

//! Stands for a time, frequency or rate that nobody has given. Test with std::isnan.
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

} // namespace gr::subspace
