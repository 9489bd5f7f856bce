// SPDX-License-Identifier: GPL-3.0-or-later
#include "air.h"

namespace gr::subspace::tiles {

void null_set::clear()
{
    d_vectors.clear();
    d_removed.clear();
    leak.setZero();
    leakage.setZero();
    clear_of_twins.setOnes();
}

// Potter's update: with t = Z v, q = t sqrt(beta) / |t| and beta = 1 - (1 + p |t|^2)^-1/2.
void null_set::add(const complex_lanes* signature, const lanes& power)
{
    const std::size_t at = d_vectors.size();
    d_vectors.insert(d_vectors.end(), signature, signature + d_n);
    complex_lanes* const q = &d_vectors[at];
    apply(q);
    const lanes length = squared_length(q, d_n) + 1e-30F;
    const lanes left = (1 + power * length).inverse();
    const lanes scale = ((1 - left.sqrt()).max(0.F) / length).sqrt();
    for (int i = 0; i < d_n; ++i)
        q[i] = q[i] * scale;
    d_removed.emplace_back(1 - left);
}

void null_set::reflect(int k, complex_lanes* vector) const
{
    const complex_lanes* const q = &d_vectors[static_cast<std::size_t>(k) * d_n];
    const complex_lanes part = dot(q, vector, d_n);
    for (int i = 0; i < d_n; ++i)
        vector[i] -= q[i] * part;
}

void null_set::apply(complex_lanes* vector) const
{
    for (int k = 0; k < static_cast<int>(d_removed.size()); ++k)
        reflect(k, vector);
}

void null_set::apply_adjoint(complex_lanes* vector) const
{
    for (int k = static_cast<int>(d_removed.size()) - 1; k >= 0; --k)
        reflect(k, vector);
}

simd::cell_nulls null_set::for_kernel(bool with_leak) const
{
    if (empty())
        return {};
    return { floats(d_vectors.data()), static_cast<int>(d_removed.size()),
             with_leak && leak.maxCoeff() > 0 ? leak.data() : nullptr };
}

// Deep nulls are at right angles to each other, and shallow ones remove little.
lanes null_set::removed_noise() const
{
    lanes sum = lanes::Zero();
    for (const lanes& share : d_removed)
        sum += share;
    return sum.min(static_cast<float>(d_n));
}

void null_set::add_removed_noise(const lanes& scale, lanes* covariance) const
{
    for (std::size_t k = 0; k < d_removed.size(); ++k) {
        const complex_lanes* const q = &d_vectors[k * d_n];
        add_outer(q, d_n, scale * d_removed[k] / (squared_length(q, d_n) + 1e-20F), covariance);
    }
}

void air::index_all()
{
    d_index.resize(plane.groups());
    for (std::vector<track*>& list : d_index)
        list.clear();
    for (const auto& known : tracks)
        if (nulled_rows(*known).meets(window))
            for (int g = groups_of(known->reach).begin; g < groups_of(known->reach).end; ++g)
                d_index[g].push_back(known.get());
}

void air::index(track& known)
{
    for (int g = groups_of(known.reach).begin; g < groups_of(known.reach).end; ++g)
        if (std::find(d_index[g].begin(), d_index[g].end(), &known) == d_index[g].end())
            d_index[g].push_back(&known);
}

period air::nulled_rows(const track& known) const
{
    constexpr row window_tail = 2; // of the filter bank
    const bool open_ended = !known.state.over && (known.state.on || known.state.next < block.end);
    return period{ known.rows.begin, open_ended ? block.end : known.rows.end }.widened(window_tail);
}

std::vector<track*> air::meeting(const box& area, const track* but) const
{
    std::vector<track*> found;
    const band groups = groups_of(area.bins & plane.all_bins());
    for (int g = groups.begin; g < groups.end; ++g)
        for (track* known : d_index[g])
            if (known != but && !known->gone && known->reach.meets(area.bins) &&
                std::max(groups_of(known->reach).begin, groups.begin) == g &&
                nulled_rows(*known).meets(area.rows))
                found.push_back(known);
    return found;
}

period air::gather_nulls(int group, const box& area, const viewpoint& view)
{
    constexpr float null_margin = 4; // over the last peak, for what the signal does next
    constexpr float twin = 0.98F;    // squared cosine between two signatures
    const band bins = area.bins & bins_of(group);
    period rows = area.rows;
    d_nulls.clear();
    for (const track* known : d_index[group]) {
        if (known == view.self || known == view.ignored || known->gone || !known->reach.meets(bins))
            continue;
        const period nulled = nulled_rows(*known);
        if (!nulled.meets(rows))
            continue;
        const track_group& theirs = known->group(group);
        lanes counted = mask_of(known->reach & bins, group);
        if (view.signature) {
            counted *= (theirs.power >= view.negligible * view.power).cast<float>();
            if (counted.maxCoeff() == 0)
                continue;
        }
        rows.end = std::min(rows.end, nulled.begin > rows.begin ? nulled.begin : nulled.end);
        if (nulled.begin > rows.begin)
            continue;
        if (view.signature) {
            const lanes same =
                (dot(theirs.signature.data(), view.signature, plane.channels).norm() > twin)
                    .cast<float>();
            const bool apart = view.self && !view.self->core.meets(known->core);
            d_nulls.clear_of_twins *=
                1 - counted * same *
                        (theirs.power > view.power)
                            .cast<float>()
                            .max(apart ? mask_of(known->core, group) : lanes::Zero());
            counted *= 1 - same;
        }
        d_nulls.add(theirs.signature.data(),
                    counted * (view.least_error ? lanes(theirs.power.max(0.F))
                                                : lanes(null_margin * theirs.peak)));
        d_nulls.leakage += counted * signature_tolerance * theirs.power.max(0.F);
        // Where it is too weak to leak, a newcomer's own power must not be held against it.
        d_nulls.leak = d_nulls.leak.max(counted * theirs.leak *
                                        (theirs.leak * theirs.peak > 0.02F).cast<float>());
    }
    return rows;
}

} // namespace gr::subspace::tiles
