// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <random>

namespace gr::subspace {

//! Seeded complex Gaussians of unit variance.
class gaussians
{
public:
    explicit gaussians(unsigned seed) : d_engine(seed) {}

    cmatrix operator()(Eigen::Index rows, Eigen::Index columns = 1)
    {
        cmatrix drawn(rows, columns);
        for (cdouble& entry : drawn.reshaped())
            entry = { d_normal(d_engine), d_normal(d_engine) };
        return drawn;
    }

private:
    std::mt19937 d_engine;
    std::normal_distribution<double> d_normal{ 0, std::sqrt(0.5) };
};

} // namespace gr::subspace
