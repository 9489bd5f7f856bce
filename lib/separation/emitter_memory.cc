// SPDX-License-Identifier: GPL-3.0-or-later
#include "emitter_memory.h"

namespace gr::subspace {
namespace {

//! A fresh search every so many windows costs little, and bounds how long a poor one could last.
constexpr int oldest = 64;
constexpr double largest_turn = 0.1; //!< share of a signature that may leave the subspace

} // namespace

bool emitter_memory::recall(const noise_model& model, mixing& mixed,
                            std::vector<resolved_emitter>& emitters)
{
    d_known.erase(std::remove_if(d_known.begin(), d_known.end(),
                                 [](known_emitter& known) { return known.age > oldest; }),
                  d_known.end());
    d_ranking.clear();
    if (d_columns.rows() < mixed.rank() || d_columns.cols() < static_cast<int>(d_known.size()))
        d_columns.resize(std::max<Eigen::Index>(d_columns.rows(), mixed.rank()),
                         2 * d_known.size() + 1);
    for (int k = 0; k < static_cast<int>(d_known.size()); ++k) {
        known_emitter& known = d_known[k];
        ++known.age;
        const double drift = mixed.locate(known.response, d_column) / known.response.squaredNorm();
        d_columns.col(k).head(mixed.rank()) = d_column;
        if (drift < largest_turn)
            d_ranking.emplace_back(drift, k);
    }
    std::sort(d_ranking.begin(), d_ranking.end());
    d_chosen.assign(model.trained_rank, -1);
    const int count = std::clamp(model.sensed.count, 0, model.rank);
    int counted = model.trained_rank;
    for (const auto& [drift, k] : d_ranking)
        if (const auto j = static_cast<int>(d_chosen.size());
            j < mixed.rank() && mixed.adopt(j, d_columns.col(k).head(mixed.rank()))) {
            emitters[j].way = d_known[k].way;
            d_chosen.push_back(k);
            const cvector& response = d_known[k].response;
            counted +=
                count == model.rank ||
                model.sensed.basis.leftCols(count).adjoint().lazyProduct(response).squaredNorm() >
                    (1 - largest_turn) * response.squaredNorm();
        }
    for (std::size_t j = d_chosen.size(); j < emitters.size(); ++j)
        emitters[j].way.paths.clear();
    return counted >= count && mixed.finish_adopting(static_cast<int>(d_chosen.size()));
}

bool emitter_memory::still_holds(int j, const bearing& way)
{
    constexpr double by_chance = 2.5; // the most that a mismatch or a path's power changes by
    known_emitter& known = d_known[d_chosen[j]];
    const bool holds =
        (way.clean || way.misfit < strictness || way.mismatch < by_chance * known.mismatch) &&
        (way.paths.size() == 1 || by_chance * way.shares.back() > known.weakest_path);
    if (!holds)
        known.age = oldest + 1;
    return holds;
}

void emitter_memory::remember(const std::vector<resolved_emitter>& emitters, int trained,
                              bool searched)
{
    constexpr double same_emitter = 1 - largest_turn;
    constexpr std::size_t most_absent = 16;
    const std::size_t earlier = d_known.size();
    for (std::size_t j = trained; j < emitters.size(); ++j) {
        const resolved_emitter& emitter = emitters[j];
        if (!emitter.has_bearing())
            continue;
        // A mismatch that a search has found no more paths in need not start another.
        double mismatch = emitter.way.mismatch;
        for (std::size_t k = 0; searched && k < earlier; ++k) {
            known_emitter& known = d_known[k];
            const bool same = likeness(known.response, emitter.signature) > same_emitter;
            if (same && known.way.paths.size() == emitter.way.paths.size())
                mismatch = std::max(mismatch, known.mismatch);
            if (same || k + most_absent < earlier)
                known.age = oldest + 1;
        }
        if (searched)
            d_known.push_back({ {}, {}, mismatch, emitter.way.shares.back(), 0 });
        known_emitter& known = searched ? d_known.back() : d_known[d_chosen[j]];
        known.response = emitter.signature * std::sqrt(emitter.power);
        known.way = emitter.way;
    }
}

} // namespace gr::subspace
