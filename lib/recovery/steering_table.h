// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"

#include <vector>

namespace gr::subspace {

//! exp(j phases u): each element's response to the unit direction u. Unused elements give 0.
struct array_response {
    Eigen::MatrixX3d phases; //!< 2 pi times the positions in wavelengths, about their centre
    rvector used;            //!< 1 or 0 for each element

    void steer(const Eigen::Vector3d& unit, cdouble* response) const;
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
