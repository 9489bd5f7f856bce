// SPDX-License-Identifier: GPL-3.0-or-later
#include "steering_table.h"

#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"

namespace gr::subspace {

void steering_table::build(const array_response& response,
                           const std::vector<Eigen::Vector3d>& units)
{
    constexpr Eigen::Index block = simd::steering_block;
    const auto count = static_cast<Eigen::Index>(units.size());
    d_elements = static_cast<int>(response.used.size());
    d_blocks = static_cast<int>((count + block - 1) / block);
    d_entries.resize(2 * block * d_blocks * d_elements);

    using row = Eigen::Array<float, block, 1>;
    float* next = d_entries.data();
    for (Eigen::Index first = 0; first < count; first += block) {
        Eigen::Matrix<float, block, 3> directions = decltype(directions)::Zero();
        row present = row::Zero();
        for (Eigen::Index g = first; g < std::min(count, first + block); ++g) {
            directions.row(g - first) = units[g].cast<float>();
            present(g - first) = 1;
        }
        for (int i = 0; i < d_elements; ++i, next += 2 * block) {
            const row phase = directions * response.phases.row(i).transpose().cast<float>();
            const row gain = present * static_cast<float>(response.used(i));
            row::Map(next) = gain * phase.cos();
            row::Map(next + block) = gain * phase.sin();
        }
    }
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
}

} // namespace gr::subspace
