// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"

#include <gnuradio/subspace/array/antenna_array.h>

#include <vector>

namespace gr::subspace {

//! Each element's response to the unit direction u, and its derivative. That is exp(j phases u),
//! changed by the measured errors if there are any, at a mean power of 1. Unused elements give 0.
struct array_response {
    Eigen::MatrixX3d phases; //!< 2 pi times the positions in wavelengths, about their centre
    rvector used;            //!< 1 or 0 for each element
    std::shared_ptr<const response_errors> errors;

    void steer(const Eigen::Vector3d& unit, cdouble* response) const;

    //! The change of the `response` to `unit` along a `tangent`, but for a multiple of itself.
    void slope(const Eigen::Vector3d& unit, const cdouble* response, const Eigen::Vector3d& tangent,
               cdouble* slope) const;

private:
    void steer_ideal(const Eigen::Vector3d& unit, cdouble* response) const;
    void measured(const Eigen::Vector3d& unit, const Eigen::Vector3d& tangent, cvector& response,
                  cvector& slope) const;
};

//! Steering vectors of fixed directions, in single precision, for scans.
class steering_table
{
public:
    void build(const array_response& response, const std::vector<Eigen::Vector3d>& units);

    //! For each direction, the sum of |v^H a|^2 over the columns v, which have at most unit size.
    //! The result is padded to whole blocks with zeros.
    void energy(matrix_in vectors, Eigen::ArrayXf& energy);

private:
    int d_elements = 0;
    Eigen::Index d_count = 0;
    int d_blocks = 0;
    std::vector<float> d_entries;
    std::vector<sample> d_vectors;
};

} // namespace gr::subspace
