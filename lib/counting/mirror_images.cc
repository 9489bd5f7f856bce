// SPDX-License-Identifier: GPL-3.0-or-later
#include "mirror_images.h"
#include "receiver/excerpt.h"

namespace gr::subspace {
namespace {

// A real-valued signal is as strong as its mirror, and is left alone.
constexpr double least_power_ratio = 3;
constexpr double strongest_image = 0.03; // of the power
constexpr double significant = 12;       // times what chance gives

using row = Eigen::Map<Eigen::RowVectorXcf>;

double power_of(const row& samples) { return lag_product(samples, samples, 0).real(); }

} // namespace

void cancel_mirror_image(window_store& store, int band, int bands, int channels, std::size_t length)
{
    const auto size = static_cast<Eigen::Index>(length);
    sample* const* strong = store.rows(band);
    sample* const* weak = store.rows(bands / 2 * 2 - band);
    const auto level = [&](sample* const* rows) { // of two channels, since one may be dead
        return power_of(row(rows[0], size)) + power_of(row(rows[channels - 1], size));
    };
    const double ratio = level(strong) / level(weak);
    if (ratio < 1)
        std::swap(strong, weak);
    if (!(std::max(ratio, 1 / ratio) > least_power_ratio))
        return;

    for (int c = 0; c < channels; ++c) {
        const row parent(strong[c], size);
        row mirror(weak[c], size);
        const double power = power_of(parent);
        const cdouble gain =
            cdouble(mirror.cwiseProduct(parent).sum()) / (power * static_cast<double>(size));
        const double explained = std::norm(gain) * power / power_of(mirror);
        if (std::norm(gain) < strongest_image &&
            explained * static_cast<double>(size) > significant)
            mirror -= sample(gain) * parent.conjugate();
    }
}

} // namespace gr::subspace
