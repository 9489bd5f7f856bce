// SPDX-License-Identifier: GPL-3.0-or-later
#include "steering_table.h"

#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"

namespace gr::subspace {

void array_response::steer_ideal(const Eigen::Vector3d& unit, cdouble* response) const
{
    static const auto kernel = simd::kernels<simd::recovery_kernels>().steer;
    kernel(unit.data(), phases.data(), used.data(), static_cast<int>(used.size()),
           reinterpret_cast<double*>(response));
}

void array_response::measured(const Eigen::Vector3d& unit, const Eigen::Vector3d& tangent,
                              cvector& response, cvector& slope) const
{
    const auto turned = [&](const Eigen::Vector3d& way) {
        return cdouble(0, 1) * phases.lazyProduct(way).array();
    };
    response = turned(unit).exp(); // an unused antenna still couples into the others
    slope = turned(tangent) * response.array();
    errors->apply(unit, response, tangent, slope);
    const rvector scale = used * std::sqrt(used.sum() / used.dot(response.cwiseAbs2()));
    response.array() *= scale.array();
    slope.array() *= scale.array();
}

void array_response::steer(const Eigen::Vector3d& unit, cdouble* response) const
{
    if (!errors)
        return steer_ideal(unit, response);
    cvector value, unused;
    measured(unit, Eigen::Vector3d::Zero(), value, unused);
    std::copy(value.begin(), value.end(), response);
}

void array_response::slope(const Eigen::Vector3d& unit, const cdouble* response,
                           const Eigen::Vector3d& tangent, cdouble* slope) const
{
    if (errors) {
        cvector unused, value;
        measured(unit, tangent, unused, value);
        std::copy(value.begin(), value.end(), slope);
        return;
    }
    for (Eigen::Index i = 0; i < used.size(); ++i)
        slope[i] = cdouble(0, phases.row(i).dot(tangent)) * response[i];
}

void steering_table::build(const array_response& response,
                           const std::vector<Eigen::Vector3d>& units)
{
    constexpr Eigen::Index block = simd::steering_block;
    const auto count = static_cast<Eigen::Index>(units.size());
    d_elements = static_cast<int>(response.used.size());
    d_blocks = static_cast<int>((count + block - 1) / block);
    d_entries.resize(2 * block * d_blocks * d_elements);

    d_count = count;
    if (response.errors) {
        cvector column(d_elements);
        for (Eigen::Index g = 0; g < count; ++g) {
            response.steer(units[g], column.data());
            float* entry = &d_entries[2 * block * d_elements * (g / block) + g % block];
            for (int i = 0; i < d_elements; ++i, entry += 2 * block) {
                entry[0] = static_cast<float>(column(i).real());
                entry[block] = static_cast<float>(column(i).imag());
            }
        }
        return;
    }
    std::vector<float> coordinates(3 * block * d_blocks);
    for (Eigen::Index g = 0; g < count; ++g)
        for (int axis = 0; axis < 3; ++axis)
            coordinates[(g / block * 3 + axis) * block + g % block] =
                static_cast<float>(units[g](axis));
    simd::kernels<simd::recovery_kernels>().fill_table(coordinates.data(), d_blocks,
                                                       response.phases.data(), response.used.data(),
                                                       d_elements, d_entries.data());
}

void steering_table::energy(matrix_in vectors, Eigen::ArrayXf& energy)
{
    static const auto steered_energy = simd::kernels<simd::recovery_kernels>().steered_energy;
    d_vectors.resize(vectors.size());
    Eigen::MatrixXcf::Map(d_vectors.data(), d_elements, vectors.cols()) = vectors.cast<sample>();
    energy.resize(Eigen::Index{ d_blocks } * simd::steering_block);
    steered_energy(d_entries.data(), d_blocks, d_elements,
                   reinterpret_cast<const float*>(d_vectors.data()),
                   static_cast<int>(vectors.cols()), energy.data());
    energy.tail(energy.size() - d_count).setZero();
}

} // namespace gr::subspace
