// SPDX-License-Identifier: GPL-3.0-or-later
#include "reporter.h"

namespace gr::subspace::tiles {
namespace {

bool has_ended(const stretch_view& view) { return view.samples != UINT64_MAX; }

//! The first sample of a track and the one after its last, within the stretch.
range<std::int64_t> samples_of(const stretch_view& view, const track& known)
{
    const std::int64_t hop = view.heard.plane.hop();
    const auto edge = [&](row before, double shift) -> std::int64_t {
        return (before - 2) * hop - hop / 2 + std::llround(shift * static_cast<double>(hop));
    };
    const bool cut_off = has_ended(view) && !known.state.over &&
                         (known.state.on || known.rows.end == view.heard.block.end);
    const auto [early, late] = known.margins;
    return { known.rows.begin <= grid::first_whole_row ? 0 : edge(known.rows.begin, early),
             cut_off ? static_cast<std::int64_t>(view.samples) : edge(known.rows.end, -late) };
}

//! What was announced of a track, if nothing has been added to it since.
const finding* unchanged(const track& known, const finding& now)
{
    if (!known.report || !known.report->whole)
        return nullptr;
    const transmission& then = known.report->whole->heard;
    return then.sample_count == now.heard.sample_count && then.snr_db == now.heard.snr_db
               ? &*known.report->whole
               : nullptr;
}

//! The state that held at a sample.
const stream_state& state_at(const stretch_view& view, std::uint64_t at)
{
    const auto after = std::partition_point(view.states.begin() + 1, view.states.end(),
                                            [=](const stream_state& s) { return s.sample <= at; });
    return *(after - 1);
}

} // namespace

reporter::reporter(const antenna_array& array, const survey_settings& settings,
                   const surveyor::handlers& listeners)
    : d_array(array), d_settings(settings), d_listeners(listeners)
{
}

finding reporter::describe(const stretch_view& view, const track& known)
{
    const grid& plane = view.heard.plane;
    finding found{ transmission(plane.channels), {}, {} };
    transmission& heard = found.heard;
    const occupied_band bins = band_of(known, plane);
    const range<std::int64_t> samples = samples_of(view, known);
    found.middle_bin = bins.middle;
    heard.sample_start = view.first_sample + samples.begin;
    heard.sample_count = samples.size();
    heard.sample_rate = plane.sample_rate;
    heard.offset_hz = plane.offset_hz(bins.middle);
    heard.frequency_hz = view.frequency_hz + heard.offset_hz;
    heard.bandwidth_hz = bins.width * plane.bin_hz();
    heard.snr_db = heard.bearing.power_db = 10 * std::log10(bins.snr);
    const stream_state& stamp = state_at(view, heard.sample_start);
    heard.time_s = stamp.time_s +
                   (static_cast<double>(heard.sample_start) - static_cast<double>(stamp.sample)) /
                       plane.sample_rate;
    heard.state = transmission_state::updated;
    if (known.report) {
        heard.id = known.report->id;
        heard.emitter = known.report->emitter;
        heard.time_s = known.report->time_s;
    }
    return found;
}

void reporter::locate(const stretch_view& view, const track& known, finding& found)
{
    const int n = view.heard.plane.channels;
    transmission& heard = found.heard;
    const common_signature common(known);
    const cmatrix root = view.noise.root(known.core.nearest(static_cast<int>(found.middle_bin)));
    const cvector response = root * common.vector;
    heard.signature = response * std::polar(std::sqrt(n) / response.norm(), -std::arg(response[0]));
    // A turn goes on for some eight times as long as it was watched, until the echoes are all new.
    const bool fading = known.fading_until > 0;
    const auto wander = [=](double turning) {
        return std::clamp(fading ? 1 : 8 * 8 * turning, 0.0, 0.5);
    };
    found.doubt = { common.error,           product(root, common.hidden),
                    response.squaredNorm(), wander(known.turning - known.turning_error),
                    wander(known.turning),  fading,
                    known.state.over };
    if (!d_array.placed())
        return;

    cvector scale = d_air_gains.cwiseInverse();
    if (scale.size() == 0) {
        const rvector& live = view.noise.live_channels();
        rvector factors;
        undo_gains(root.cwiseAbs2().rowwise().sum().cwiseProduct(live), response.cwiseAbs2(),
                   live.sum(), factors);
        scale = factors;
    }
    scale *= std::sqrt(known.level()) / scale.cwiseProduct(response).norm();
    const double carrier =
        std::isnan(d_array.frequency_hz()) && d_array.unit() == length_unit::wavelengths
            ? unknown
            : heard.frequency_hz;
    direction_finder finder(d_array, carrier, view.noise.live_channels(), d_settings.region);

    found.evidence =
        finder.locate(scale.cwiseProduct(response), scale.asDiagonal() * found.doubt.hidden,
                      common.snapshots, heard.bearing);
}

// A receiver's own tones are steady from the start, and weak: under the noise of the whole band. So
// is a distant beacon, which only a fit to the array can tell from them. A tone that is alike in
// all channels came in by their wiring. Whatever stays at the tuned frequency is DC.
bool reporter::is_spur(const stretch_view& view, const track& known, const finding& found)
{
    const grid& plane = view.heard.plane;
    const transmission& heard = found.heard;
    const auto near = [&](double hz) { return std::abs(hz - heard.offset_hz) < plane.bin_hz(); };
    const bool familiar = std::any_of(d_spurs_hz.begin(), d_spurs_hz.end(), near);
    constexpr double flickering = 1; // a level at which a steady tone may seem to come and go
    const bool steady = known.faint || known.level() < flickering ||
                        (!known.state.over &&
                         (familiar || known.cut_short || known.rows.begin < plane.block_rows / 2));
    const bool at_dc =
        std::abs(heard.offset_hz) < plane.bin_hz() / 2 && heard.bandwidth_hz < plane.bin_hz();
    // Outside the tuner's filter, what has no direction is the receiver's even if it is modulated.
    // Such spurs come in clusters. With no geometry to show a direction, only the faintest count.
    constexpr double faintest_db = 6;
    const double narrow_hz = plane.sample_rate / 50;
    const auto at_edge = [&](double hz) {
        return std::abs(hz) > 0.45 * plane.sample_rate &&
               std::abs(hz - heard.offset_hz) < narrow_hz;
    };
    const bool directionless = heard.bearing.path_count == 0
                                   ? heard.snr_db < faintest_db
                                   : heard.bearing.fit < 0.8 || heard.bearing.path_count > 1;
    const bool stray =
        heard.bandwidth_hz < narrow_hz && plane.channels > 3 && directionless &&
        (at_edge(heard.offset_hz) || std::any_of(d_spurs_hz.begin(), d_spurs_hz.end(), at_edge));
    if (!steady || !(at_dc || stray || known.is_tone()))
        return false;
    if (!at_dc) {
        constexpr double alike = 0.9;
        constexpr double plane_wave = 0.97;
        const double n = plane.channels;
        const bool from_air = heard.bearing.path_count == 1 && n > 3 && !known.faint &&
                              heard.bearing.fit > plane_wave - 2 * found.doubt.error &&
                              std::norm(heard.signature.sum()) < alike * n * n;
        if (from_air || known.total_power() > n * plane.bins)
            return false;
    }
    constexpr std::size_t most_spurs = 256;
    if (!familiar && d_spurs_hz.size() < most_spurs)
        d_spurs_hz.push_back(heard.offset_hz);
    return true;
}

void reporter::retune()
{
    d_witnesses = {};
    d_air_gains.resize(0);
    d_spurs_hz.clear();
}

void reporter::calibrate(const stretch_view& view, std::vector<std::pair<track*, finding>>& due)
{
    const auto add_witnesses = [&] {
        bool news = false;
        for (const auto& [known, found] : due) {
            const bool whole =
                found.doubt.hidden.squaredNorm() < 0.01 * found.doubt.scale && !found.doubt.fading;
            news |= d_witnesses.add({ found.heard.signature.normalized(), found.heard.frequency_hz,
                                      whole ? found.doubt.error : 1, found.evidence });
        }
        return news;
    };
    if (!add_witnesses() || !d_settings.from_air)
        return;
    try {
        const calibration found = d_witnesses.calibrate(d_array, view.frequency_hz);
        if (d_air_gains.size() == 0)
            d_witnesses.forget_evidence();
        d_air_gains = cvector::NullaryExpr(
            d_array.size(), [&](Eigen::Index i) { return found.channels[i].gain(); });
    } catch (const std::invalid_argument&) {
        return; // more emitters may yet come
    }
    for (auto& [known, found] : due)
        locate(view, *known, found);
    add_witnesses();
}

void reporter::judge(const stretch_view& view, transmission& heard) const
{
    if (!d_array.placed())
        return;
    // The bearing is of its last two seconds.
    const std::uint64_t end = heard.sample_start + heard.sample_count;
    const std::uint64_t begin =
        end - std::min<std::uint64_t>(heard.sample_count, std::llround(2 * heard.sample_rate));
    heard.untrusted = state_at(view, begin).fault;
    for (const stream_state& state : view.states)
        if (state.sample > begin && state.sample < end && state.fault != distrust::none)
            heard.untrusted = state.fault;
    const bool claimed =
        d_settings.calibrated || d_air_gains.size() > 0 || state_at(view, begin).calibrated;
    if (heard.untrusted == distrust::none)
        heard.untrusted = judge_calibration(d_witnesses.evidence().nats(), claimed);
}

void reporter::pass_waveform(const stretch_view& view, track& known, const finding* closed)
{
    constexpr row tail_rows = 3;
    waveform_maker& maker = *known.report->waveform;
    const bool cut_off = samples_of(view, known).end == static_cast<std::int64_t>(view.samples);
    const row end = !closed   ? known.rows.end
                    : cut_off ? view.heard.block.end + 2 * tail_rows
                              : known.rows.end + tail_rows;
    maker.add(view.heard, view.noise, known, end, view.stored);
    finding found = closed ? *closed : describe(view, known);
    const auto piece = maker.take(found.middle_bin, found.heard.sample_count, closed != nullptr);
    if (piece && d_listeners.on_waveform)
        d_listeners.on_waveform(found.heard, *piece);
}

void reporter::report(const stretch_view& view)
{
    const air& heard = view.heard;
    // A track waits for the next block, which may show it to be a part of another.
    const auto is_over = [&](const track& known) {
        return has_ended(view) ||
               (known.resumed.over && known.rows.end + heard.plane.pause() < heard.block.begin);
    };
    std::vector<std::pair<track*, finding>> due;
    for (const auto& known : heard.tracks) {
        if (known->reported || (known->gone && !known->announced) ||
            known->kind != role::transmission)
            continue;
        const bool closing = known->gone || is_over(*known);
        if (!closing && (known->announced || known->settled_from > heard.block.end))
            continue;
        // A tone that has been taken for a spur is looked at again now and then.
        if (!closing && known->is_tone() &&
            known->settled_from + 4 * heard.plane.block_rows < heard.block.end &&
            heard.block.end / heard.plane.block_rows % 16 != 0)
            continue;
        finding found = describe(view, *known);
        if (const finding* whole = unchanged(*known, found))
            found = *whole;
        else
            locate(view, *known, found);
        known->reported = closing;
        if (!known->announced && is_spur(view, *known, found))
            continue;
        found.heard.state = closing ? transmission_state::closed : transmission_state::announced;

        due.emplace_back(known.get(), std::move(found));
    }
    calibrate(view, due);
    std::stable_sort(due.begin(), due.end(), [](const auto& a, const auto& b) {
        return a.second.heard.sample_start < b.second.heard.sample_start;
    });

    for (const auto& known : heard.tracks)
        if (known->report && !due.empty())
            d_emitters.extend(known->report->id, samples_of(view, *known).size(),
                              known->state.over);
    for (auto& [known, found] : due) {
        if (!known->announced)
            found.heard.id = d_next_id++;
        judge(view, found.heard);
        d_emitters.enter(found.heard, found.doubt, heard.plane.bin_hz());
        if (!std::exchange(known->announced, true)) {
            known->report = std::make_shared<report_state>(
                report_state{ found.heard.id, found.heard.emitter, found.heard.time_s, {}, {} });
            if (known->state.over && !known->reported && !d_settings.from_air)
                known->report->whole = found;
            if (d_settings.waveforms)
                known->report->waveform.emplace(heard.plane, samples_of(view, *known).begin);
        }
        if (d_settings.waveforms && known->reported)
            pass_waveform(view, *known, &found);
        if (d_listeners.on_transmission)
            d_listeners.on_transmission(found.heard);
        if (known->reported)
            known->report.reset();
    }
    for (const auto& known : heard.tracks) {
        if (known->report && d_settings.waveforms)
            pass_waveform(view, *known, nullptr);
    }
}

std::vector<transmission> reporter::on_the_air(const stretch_view& view)
{
    std::vector<transmission> all;
    for (const auto& known : view.heard.tracks)
        if (known->report) {
            finding found = describe(view, *known);
            locate(view, *known, found);
            judge(view, found.heard);
            all.push_back(std::move(found.heard));
        }
    return all;
}

} // namespace gr::subspace::tiles
