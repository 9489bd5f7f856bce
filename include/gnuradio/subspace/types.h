// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <complex>
#include <limits>

// Matrices pass between the library and its caller, and Eigen's allocator depends on the
// instruction set. The CMake package defines this for a library that was itself built for AVX.
#ifndef GR_SUBSPACE_EIGEN_ALIGN_BYTES
#define GR_SUBSPACE_EIGEN_ALIGN_BYTES 16
#endif
static_assert(EIGEN_DEFAULT_ALIGN_BYTES == GR_SUBSPACE_EIGEN_ALIGN_BYTES,
              "Eigen aligns its matrices differently here than in the gr-subspace library, which "
              "would crash. Compile without -march=native or -mavx (the library picks its own "
              "instructions when it runs), or add -DEIGEN_DONT_VECTORIZE "
              "-DEIGEN_MAX_ALIGN_BYTES=16, or build gr-subspace with the same flags.");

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
