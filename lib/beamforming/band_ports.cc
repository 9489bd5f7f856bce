// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_ports.h"

#include "common/dense.h"

#include <algorithm>

namespace gr::subspace {
namespace {

// The further from where a port's source was last heard, the more alike a signature must be.
constexpr double likeness_in_band = 0.6;
constexpr double likeness_next_band = 0.85;
constexpr double likeness_elsewhere = 0.97;
constexpr double signature_memory_share = 0.75;

} // namespace

int band_ports::most_alike(const cvector& signature, const extent& span) const
{
    int best = -1;
    double best_margin = 0;
    for (int port = 0; port < static_cast<int>(d_ports.size()); ++port) {
        const holder& held = d_ports[port];
        if (held.ends.size() != span.bands ||
            held.ends[span.band] == span.sample_start + span.sample_count)
            continue;
        const auto recent = [&](int band) {
            return band >= 0 && band < span.bands && held.ends[band] > 0 &&
                   held.ends[band] >= span.sample_start;
        };
        const double least = recent(span.band)                                ? likeness_in_band
                             : recent(span.band - 1) || recent(span.band + 1) ? likeness_next_band
                                                                              : likeness_elsewhere;
        const double margin = likeness(held.signature, signature) - least;
        if (margin > best_margin)
            std::tie(best, best_margin) = std::pair(port, margin);
    }
    return best;
}

void band_ports::assign(recovery_result& result)
{
    const extent& span = result.sensed.span;
    for (int j = 0; j < result.source_count && !d_ports.empty(); ++j) {
        int& port = result.sources[j].port = most_alike(result.signatures.col(j), span);
        if (port < 0) { // the port that has been idle longest, if it is idle
            const auto idle =
                std::min_element(d_ports.begin(), d_ports.end(),
                                 [](const holder& a, const holder& b) { return a.end < b.end; });
            if (idle->end > 0 && idle->end >= span.sample_start)
                continue;
            *idle = { result.signatures.col(j), std::vector<std::uint64_t>(span.bands) };
            port = static_cast<int>(idle - d_ports.begin());
        }
        holder& held = d_ports[port];
        const cdouble turn =
            std::polar(1.0, std::arg(result.signatures.col(j).dot(held.signature)));
        result.signatures.col(j) *= turn;
        result.weights.col(j) *= turn;
        held.signature +=
            (1 - signature_memory_share) * (result.signatures.col(j) - held.signature);
        held.end = held.ends[span.band] = span.sample_start + span.sample_count;
    }
}

} // namespace gr::subspace
