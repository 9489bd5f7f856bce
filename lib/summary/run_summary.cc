// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/summary/run_summary.h>

#include <algorithm>
#include <cmath>

namespace gr::subspace {

namespace {

//! How far a source is from a direction, in units of what its scatter could explain.
//! With no bearing it is near only itself.
template <class Direction>
double remoteness(const source& found, const Direction& known, std::uint32_t known_id)
{
    if (found.path_count == 0)
        return found.id == known_id ? 0 : 1;
    const double cosine = unit_direction(found.azimuth_deg, found.elevation_deg)
                              .dot(unit_direction(known.azimuth_deg, known.elevation_deg));
    const double reach_deg = std::clamp(4 * std::max(found.error_deg, known.error_deg), 3.0, 15.0);
    return std::acos(std::clamp(cosine, -1.0, 1.0)) / radians_per_degree / reach_deg;
}

void tally_bearing(const source& found, band_tally& band)
{
    bearing_tally* nearest = nullptr;
    double least = 1;
    for (bearing_tally& known : band.bearings) {
        const double distance = remoteness(found, known, known.latest.id);
        if (known.last_window != band.windows && distance < least) {
            least = distance;
            nearest = &known;
        }
    }
    if (nearest == nullptr && band.bearings.size() < run_summary::max_bearings)
        nearest = &band.bearings.emplace_back();
    if (nearest == nullptr) {
        nearest =
            &*std::min_element(band.bearings.begin(), band.bearings.end(),
                               [](const auto& a, const auto& b) { return a.windows < b.windows; });
        *nearest = {};
    }

    bearing_tally& mean = *nearest;
    const double weight = 1 / static_cast<double>(++mean.windows);
    const double turn_deg = std::remainder(found.azimuth_deg - mean.azimuth_deg, 360);
    mean.azimuth_deg = std::remainder(mean.azimuth_deg + weight * turn_deg, 360);
    mean.elevation_deg += weight * (found.elevation_deg - mean.elevation_deg);
    mean.error_deg += weight * (found.error_deg - mean.error_deg);
    mean.power_db += weight * (found.power_db - mean.power_db);
    mean.paths += weight * (found.path_count - mean.paths);
    mean.interferer_windows += found.interferer ? 1 : 0;
    mean.last_window = band.windows;
    mean.latest = found;
    if (found.port >= 0)
        band.last_on_port[found.port] = found;
}

void absorb_column(summary_column& kept, const summary_column& next)
{
    kept.sample_end = next.sample_end;
    kept.windows += next.windows;
    kept.statistic = std::max(kept.statistic, next.statistic);
    kept.emitters = std::max(kept.emitters, next.emitters);
    for (std::size_t band = 0; band < kept.counts.size(); ++band) {
        kept.counts[band] = std::max(kept.counts[band], next.counts[band]);
        kept.occupied[band] |= next.occupied[band];
    }
}

double tuning_key(const extent& span)
{
    return std::isnan(span.frequency_hz) ? 0 : span.frequency_hz;
}

} // namespace

run_summary::run_summary(int channels, bool keep_regions)
    : d_keep_regions(keep_regions), d_channels(channels)
{
}

void run_summary::add(const recovery_result& result)
{
    const extent& span = result.sensed.span;
    if (span.band >= span.bands || (!d_columns.empty() && span.bands != d_last_span.bands) ||
        result.source_count < 0 || result.source_count > static_cast<int>(d_channels.size()))
        throw std::invalid_argument("an input item is not a result for this number of channels");
    if (d_columns.empty() || span.band <= d_last_span.band) {
        begin_window(span);
        tally_channels(result.sensed);
    }
    tally_band(result);
    paint_column(result);
    count_emitters(result.sensed);
    if (d_keep_regions)
        extend_region(result.sensed);
    d_last_span = span;
}

void run_summary::tally_band(const recovery_result& result)
{
    const decision& sensed = result.sensed;
    band_tally& band = d_bands[{ tuning_key(sensed.span), sensed.span.band }];
    band.band = sensed.span.band;
    band.frequency_hz = sensed.span.frequency_hz;
    ++band.windows;
    ++(sensed.frames > 0 ? band.windows_by_count[sensed.count] : band.empty_windows);
    band.occupied_windows += sensed.occupied ? 1 : 0;
    band.skipped_windows += result.skipped ? 1 : 0;
    band.full_windows += sensed.full ? 1 : 0;
    if (sensed.span.untrusted != distrust::none) {
        ++band.untrusted_windows;
        ++band.windows_by_distrust[sensed.span.untrusted];
    }
    for (int i = 0; i < result.source_count; ++i)
        tally_bearing(result.sources[i], band);
}

void run_summary::tally_channels(const decision& sensed)
{
    for (std::size_t i = 0; i < d_channels.size(); ++i) {
        const channel_status& status = sensed.channels[i];
        d_channels[i].latest = status;
        ++d_channels[i].windows_by_state.at(static_cast<std::size_t>(status.state));
        if (status.state == channel_state::slipped)
            d_channels[i].last_slip_samples = status.delay_samples;
    }
}

void run_summary::begin_window(const extent& span)
{
    if (d_columns.size() == max_columns && d_columns.back().windows == d_windows_per_column) {
        for (std::size_t i = 0; i < max_columns / 2; ++i) {
            std::swap(d_columns[i], d_columns[2 * i]);
            absorb_column(d_columns[i], d_columns[2 * i + 1]);
        }
        d_columns.resize(max_columns / 2);
        d_windows_per_column *= 2;
    }
    if (d_columns.empty() || d_columns.back().windows == d_windows_per_column) {
        summary_column& column = d_columns.emplace_back();
        column.sample_start = span.sample_start;
        column.counts.resize(span.bands);
        column.occupied.resize(span.bands);
    }
    ++d_columns.back().windows;
    d_columns.back().sample_end = span.sample_start + span.sample_count;
    d_busiest_count = -1;
}

// The sum of cos^2 of two subspaces' principal angles counts the dimensions that they share.
void run_summary::count_emitters(const decision& sensed)
{
    constexpr double slack = 0.2; // a signature changes a little with frequency, and has noise
    if (sensed.span.band <= d_last_span.band)
        d_window_emitters = 0;
    const auto basis =
        sensed.basis.leftCols(std::clamp<Eigen::Index>(sensed.count, 0, sensed.basis.cols()));
    const bool follows = sensed.span.band == d_last_span.band + 1 && d_band_below.size() > 0;
    const double shared = follows ? d_band_below.adjoint().lazyProduct(basis).squaredNorm() : 0;
    d_window_emitters += sensed.count - static_cast<int>(std::fmin(shared + slack, sensed.count));
    if (sensed.span.bands > 1)
        d_band_below = basis;
    d_columns.back().emitters = std::max(d_columns.back().emitters, d_window_emitters);
}

void run_summary::paint_column(const recovery_result& result)
{
    const decision& sensed = result.sensed;
    summary_column& column = d_columns.back();
    std::uint8_t& count = column.counts[sensed.span.band];
    count = std::max(count, static_cast<std::uint8_t>(sensed.count));
    column.occupied[sensed.span.band] |= sensed.occupied ? 1 : 0;
    column.statistic = std::max(column.statistic, sensed.statistic / sensed.threshold);
    if (column.windows > 1)
        return;

    if (sensed.count > d_busiest_count) {
        d_busiest_count = sensed.count;
        column.eigenvalues = sensed.eigenvalues;
    }
    if (result.source_count == 0)
        return;
    column.untrusted = std::max(column.untrusted, sensed.span.untrusted);
    column.sources.insert(column.sources.end(), result.sources.begin(),
                          result.sources.begin() + result.source_count);
    column.spectrum_db.resize(spectrum_points, std::numeric_limits<float>::lowest());
    for (int i = 0; i < spectrum_points; ++i)
        column.spectrum_db[i] = std::max(column.spectrum_db[i], result.spectrum_db[i]);
}

void run_summary::extend_region(const decision& sensed)
{
    const extent& span = sensed.span;
    const auto open = d_open_regions.find(span.band);
    if (open != d_open_regions.end()) {
        occupied_region& region = d_regions[open->second];
        if (sensed.occupied && sensed.count == region.count && !span.starts_segment) {
            region.span.sample_count =
                span.sample_start + span.sample_count - region.span.sample_start;
            return;
        }
        d_open_regions.erase(open);
    }
    if (sensed.occupied) {
        d_open_regions[span.band] = d_regions.size();
        d_regions.push_back({ span, sensed.count });
    }
}

std::vector<band_tally> run_summary::bands() const
{
    std::vector<band_tally> tallies;
    for (const auto& entry : d_bands)
        tallies.push_back(entry.second);
    return tallies;
}

bool differs_notably(const recovery_result& before, const recovery_result& now)
{
    const decision& a = before.sensed;
    const decision& b = now.sensed;
    const auto same_status = [](const channel_status& x, const channel_status& y) {
        return x.state == y.state && x.delay_samples == y.delay_samples;
    };
    if (a.count != b.count || a.full != b.full || a.occupied != b.occupied ||
        (a.frames == 0) != (b.frames == 0) || a.span.untrusted != b.span.untrusted ||
        tuning_key(a.span) != tuning_key(b.span) ||
        !std::equal(a.channels.begin(), a.channels.end(), b.channels.begin(), same_status))
        return true;
    if (now.skipped)
        return false;
    const auto was_there = [&](const source& found) {
        return std::any_of(
            before.sources.begin(), before.sources.begin() + before.source_count,
            [&](const source& known) { return remoteness(found, known, known.id) < 1; });
    };
    return before.source_count != now.source_count ||
           !std::all_of(now.sources.begin(), now.sources.begin() + now.source_count, was_there);
}

} // namespace gr::subspace
