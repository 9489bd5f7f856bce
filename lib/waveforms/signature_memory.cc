// SPDX-License-Identifier: GPL-3.0-or-later
#include "signature_memory.h"

#include "receiver/excerpt.h"

namespace gr::subspace {
namespace {

//! A signature serves this many windows, so that a poor one cannot last.
constexpr std::uint64_t lifetime = 64;

//! More samples than this add little, even for a source of 30 dB.
constexpr std::size_t most_samples = 1 << 15;

} // namespace

void signature_memory::update(const measured_window& window, const std::vector<int>& steady,
                              int count, std::vector<frame_statistics>& statistics)
{
    ++d_window;
    for (frame_statistics& frame : statistics)
        frame.separated_count = 0;
    const auto samples = static_cast<double>(steady.size()) * window.frame_length();
    if (count < 2 || window.samples.channels == nullptr ||
        samples < waveform_separator::fewest_samples)
        return;

    noise_model& model = d_model ? *d_model : d_model.emplace(window.channels());
    if (statistics.size() == 1) {
        model.heard = statistics[0];
    } else {
        pooled_statistics& pool = d_pool ? *d_pool : d_pool.emplace(window.channels());
        for (const int frame : window.usable)
            pool.add(statistics[frame]);
        model.heard = pool.take();
    }
    model.heard.leave_out_bursts();
    d_splitter.split(model, count);
    if (model.rank < 2 || model.rank > waveform_separator::most_waveforms)
        return;
    if (recall(model) < std::min(count, model.rank)) // the other dimensions are bursts
        separate(window, steady, model);
    for (frame_statistics& frame : statistics)
        for (const known_signature* known : d_chosen)
            if (known->doubt < 1) {
                frame.separated.col(frame.separated_count) = known->response;
                frame.separation_doubts(frame.separated_count++) = known->doubt;
            }
}

// A known signature h serves if it lies in the subspace as closely as sampling allows, or nearly so
// beside the weakest emitter, and if its column t = diag(snr)^-1/2 G^H h is independent of those
// chosen. Returns how many serve.
int signature_memory::recall(noise_model& model)
{
    constexpr double sampling_margin = 8;
    constexpr double harmless_share = 1e-4;
    const int rank = model.rank;
    const auto snr = model.snr.head(rank).array();
    const double spare = std::max(1, live_channels(model.heard) - rank);
    const double tolerated =
        spare * (sampling_margin * (1 + 1 / snr(rank - 1)) / model.heard.snapshots +
                 harmless_share * snr(rank - 1));
    d_columns.resize(rank, rank);
    d_chosen.clear();
    for (auto known = d_known.rbegin(); known != d_known.rend(); ++known) {
        const auto at = static_cast<int>(d_chosen.size());
        if (at == rank || known->window + lifetime < d_window)
            break;
        auto column = d_columns.col(at);
        const double outside = split_signature(model, known->response, column, d_rest);
        if (outside > tolerated * column.squaredNorm())
            continue;
        make_unit(column);
        if (d_columns.leftCols(at).adjoint().lazyProduct(column).squaredNorm() < 0.05)
            d_chosen.push_back(&*known);
    }
    return static_cast<int>(d_chosen.size());
}

void signature_memory::separate(const measured_window& window, const std::vector<int>& steady,
                                noise_model& model)
{
    // Bands take turns on a thread, so they share the room for samples.
    thread_local sample_matrix beams;
    thread_local waveform_separator separator;

    const int rank = model.rank;
    const auto frames = static_cast<Eigen::Index>(steady.size());
    const auto piece = static_cast<Eigen::Index>(
        std::min(window.samples.length / window.samples.frames, most_samples / frames));
    beams.resize(std::min(rank + 1, live_channels(model.heard)), frames * piece);
    const cmatrix weights = model.filters.leftCols(beams.rows()) / std::sqrt(model.noise_power);
    const Eigen::MatrixXcf rounded = weights.cast<sample>();
    std::vector<const sample*> rows(window.channels());
    for (Eigen::Index k = 0; k < frames; ++k) {
        const int frame = steady[k];
        // A channel that is left out may hold NaN, so a live one stands in for it, with no weight.
        Eigen::Index live = 0;
        model.heard.noise.diagonal().real().maxCoeff(&live);
        for (int i = 0; i < window.channels(); ++i)
            rows[i] = window.samples.channels[model.heard.noise(i, i) == 0.0 ? live : i] +
                      window.samples.offset + window.samples.frame_start(frame);
        auto part = beams.middleCols(k * piece, piece);
        combine_rows(rows.data(), rounded, part);
        for (Eigen::Index j = 0; j < beams.rows(); ++j)
            if (const sample dc(weights.col(j).dot(window.frames[frame].dc)); std::norm(dc) > 0)
                part.row(j).array() -= dc;
    }
    separator.run(beams, rank);

    const auto room = static_cast<std::ptrdiff_t>(4 * window.channels() - rank);
    if (static_cast<std::ptrdiff_t>(d_known.size()) > room)
        d_known.erase(d_known.begin(), d_known.end() - room);
    const cmatrix responses = product(
        model.signal.leftCols(rank) * model.snr.head(rank).cwiseSqrt().cwiseInverse().asDiagonal(),
        separator.signatures());
    for (int j = 0; j < rank; ++j)
        d_known.push_back({ responses.col(j), separator.doubts()(j), d_window });
    d_chosen.clear();
    for (auto known = d_known.end() - rank; known != d_known.end(); ++known)
        d_chosen.push_back(&*known);
}

} // namespace gr::subspace
