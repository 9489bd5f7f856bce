// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "reporter.h"
#include "stretch.h"

#include <gnuradio/subspace/survey/surveyor.h>

#include <map>

namespace gr::subspace {
namespace {

//! The covariance of noise that comes from all directions: sinc(2 distance / wavelength).
cmatrix sky_covariance(const antenna_array& array, double frequency_hz)
{
    if (!array.placed())
        return {};
    const rmatrix places = array.positions_in_wavelengths(frequency_hz);
    return cmatrix::NullaryExpr(array.size(), array.size(), [&](Eigen::Index i, Eigen::Index j) {
        const double phase = 2 * pi * (places.row(i) - places.row(j)).norm();
        return cdouble(phase > 0 ? std::sin(phase) / phase : 1);
    });
}

//! The mean power of some of the samples, leaving out those that are not finite.
double rough_power(const sample_view& samples)
{
    double sum = 0;
    double count = 1e-9;
    for (Eigen::Index i = 0; i < samples.rows(); ++i)
        for (Eigen::Index t = 0; t < samples.cols(); t += 1 + samples.cols() / 509)
            if (const double power = std::norm(cdouble(samples(i, t))); std::isfinite(power))
                sum += power, ++count;
    return sum / count;
}

void check_rate(double sample_rate) { require_range("sample_rate", sample_rate, 1, 1e10); }

} // namespace

void survey_settings::check(int channels) const
{
    require_range("channels", channels, 2, max_survey_channels);
    if (!std::isnan(sample_rate))
        check_rate(sample_rate);
    if (!std::isnan(frequency_hz))
        require_range("frequency", frequency_hz, 0, 1e13);
    require_range("threads", threads, 1, 64);
    region.check();
}

class surveyor::implementation
{
public:
    implementation(const antenna_array& array, const survey_settings& given, handlers handed)
        : array(array), settings(given), listeners(std::move(handed)), pool(given.threads),
          reports(array, given, listeners)
    {
        if (std::isnan(settings.frequency_hz))
            settings.frequency_hz = array.frequency_hz();
    }

    void push(const sample* const* channels, std::size_t count)
    {
        std::vector<const sample*> rest(channels, channels + array.size());
        position += count;
        if (!current) {
            // The grid depends on the length, if that turns out short.
            if (opening_length == 0)
                opening.resize(array.size(), static_cast<Eigen::Index>(plane_for(UINT64_MAX).bins) *
                                                 tiles::grid::shortest_input);
            const auto taken = std::min<std::size_t>(count, opening.cols() - opening_length);
            for (int i = 0; i < array.size(); ++i) {
                std::copy_n(rest[i], taken, opening.row(i).data() + opening_length);
                rest[i] += taken;
            }
            opening_length += static_cast<Eigen::Index>(taken);
            count -= taken;
            if (opening_length < opening.cols())
                return;
            begin_stretch();
        }
        current->push(rest.data(), count);
    }

    void finish()
    {
        if (!current && opening_length > 0)
            begin_stretch();
        if (current) {
            current->finish();
            crowded_blocks += current->watch().crowded_blocks();
        }
        current.reset();
        stretch_start = position;
        const tiles::stream_state state = next_state();
        states = { state };
    }

    //! The state for the next sample, to be changed.
    tiles::stream_state& next_state()
    {
        constexpr std::size_t most_states = 4096;
        if (states.back().sample < position) {
            tiles::stream_state state = states.back();
            state.time_s += static_cast<double>(position - state.sample) / settings.sample_rate;
            state.sample = position;
            states.push_back(state);
        }
        if (states.size() > most_states)
            states.pop_front();
        return states.back();
    }

    tiles::stretch_view view()
    {
        return { current->heard(),  current->noise(),      stretch_start, current->final_samples(),
                 current->stored(), settings.frequency_hz, states };
    }

    antenna_array array;
    survey_settings settings;
    handlers listeners;
    worker_pool pool;
    tiles::reporter reports;
    std::optional<tiles::stretch> current;
    std::uint64_t crowded_blocks = 0;

private:
    tiles::grid plane_for(std::uint64_t samples) const
    {
        if (std::isnan(settings.sample_rate))
            refuse("a survey needs the sample rate, and neither a setting nor the input gives it");
        return { array.size(), settings.sample_rate, samples };
    }

    void begin_stretch()
    {
        // Waveforms begin before their transmission is found, and faint ones long before.
        constexpr double waveform_memory = 256e6;
        const tiles::grid plane = plane_for(opening_length);
        const double block_bytes =
            1.0 * plane.bins * plane.block_rows * plane.channels * sizeof(sample);
        const int kept = settings.waveforms
                             ? std::clamp(static_cast<int>(waveform_memory / block_bytes), 5, 14)
                             : 2;
        const sample_view first = opening.leftCols(std::exchange(opening_length, 0));
        current.emplace(
            plane, sky_covariance(array, settings.frequency_hz), rough_power(first), kept, pool,
            tiles::stretch::hooks{ [this](tiles::period block) { measure_powers(block); },
                                   [this] { hand_on(); } });
        std::vector<const sample*> rows(array.size());
        for (int i = 0; i < array.size(); ++i)
            rows[i] = first.row(i).data();
        current->push(rows.data(), first.cols());
    }

    void measure_powers(tiles::period block)
    {
        block_wanted = listeners.on_block && (!listeners.wants_blocks || listeners.wants_blocks());
        if (!block_wanted)
            return;
        constexpr int tile = simd::rows_per_energy;
        const tiles::grid& plane = current->heard().plane;
        powers.sample_start = stretch_start + (block.begin - 2) * plane.hop() - plane.hop() / 2;
        powers.samples_per_column = static_cast<std::uint64_t>(tile) * plane.hop();
        powers.powers.resize(plane.bins, block.size() / tile);
        const float scale = 1.F / static_cast<float>(tile * plane.channels);
        for (int g = 0; g < plane.groups(); ++g) {
            const tiles::lanes* const energies =
                current->cells().energies(g, block.begin) + block.begin % plane.block_rows / tile;
            for (int t = 0; t < powers.powers.cols(); ++t)
                powers.powers.col(t).segment<tiles::group_bins>(tiles::bins_of(g).begin) =
                    energies[t] * scale;
        }
    }

    void hand_on()
    {
        reports.report(view());
        powers.last = current->final_samples() != UINT64_MAX;
        if (block_wanted)
            listeners.on_block(powers);
    }

    sample_matrix opening;
    Eigen::Index opening_length = 0;
    std::uint64_t position = 0;
    std::uint64_t stretch_start = 0;
    std::deque<tiles::stream_state> states{ {} };
    band_powers powers;
    bool block_wanted = false;
};

surveyor::surveyor(const antenna_array& array, const survey_settings& settings, handlers listeners)
{
    settings.check(array.size());
    if (settings.from_air && !array.placed())
        refuse("from_air needs the array's geometry");
    d_own = std::make_unique<implementation>(array, settings, std::move(listeners));
}

surveyor::~surveyor() = default;

void surveyor::push(const sample* const* channels, std::size_t count)
{
    if (count > 0)
        d_own->push(channels, count);
}

void surveyor::finish() { d_own->finish(); }

void surveyor::set_tuning(double sample_rate, double frequency_hz)
{
    if (!std::isnan(sample_rate))
        check_rate(sample_rate);
    if (std::abs(frequency_hz - d_own->settings.frequency_hz) > 0)
        d_own->reports.retune();
    d_own->settings.sample_rate = sample_rate;
    d_own->settings.frequency_hz =
        std::isnan(frequency_hz) ? d_own->array.frequency_hz() : frequency_hz;
}

void surveyor::set_time(double time_s) { d_own->next_state().time_s = time_s; }

void surveyor::set_receiver_state(bool calibrated, distrust fault)
{
    tiles::stream_state& state = d_own->next_state();
    state.calibrated = calibrated;
    state.fault = fault;
}

std::vector<transmission> surveyor::on_the_air()
{
    return d_own->current ? d_own->reports.on_the_air(d_own->view()) : std::vector<transmission>();
}

std::vector<emitter_summary> surveyor::emitters() const
{
    return d_own->reports.emitters().summaries();
}
std::vector<double> surveyor::spurs_hz() const { return d_own->reports.spurs_hz(); }

calibration surveyor::calibration_from_air(const antenna_array& array) const
{
    if (array.size() != d_own->array.size())
        refuse("the array has ", array.size(), " antennas, but the survey has ",
               d_own->array.size(), " channels");
    calibration found = d_own->reports.witnesses().calibrate(array, d_own->settings.frequency_hz);
    found.sample_rate = d_own->settings.sample_rate;
    return found;
}

std::uint64_t surveyor::crowded_blocks() const
{
    return d_own->crowded_blocks + (d_own->current ? d_own->current->watch().crowded_blocks() : 0);
}

std::vector<surveyed_transmission> survey_samples(const sample_view& samples,
                                                  const antenna_array& array,
                                                  const survey_settings& settings)
{
    if (samples.rows() != array.size())
        refuse("the samples have ", samples.rows(), " channels, but the array has ", array.size(),
               " antennas");
    check_rate(settings.sample_rate);
    std::vector<surveyed_transmission> all;
    std::map<std::uint64_t, waveform_piece> waveforms;
    surveyor::handlers listeners;
    listeners.on_waveform = [&](const transmission& heard, const waveform_piece& piece) {
        const auto [whole, first] = waveforms.try_emplace(heard.id, piece);
        if (!first)
            whole->second.samples.insert(whole->second.samples.end(), piece.samples.begin(),
                                         piece.samples.end());
    };
    listeners.on_transmission = [&](const transmission& heard) {
        if (heard.state != transmission_state::closed)
            return;
        all.push_back({ heard, unknown, {} });
        auto node = waveforms.extract(heard.id);
        if (!node)
            return;
        waveform_piece& whole = node.mapped();
        if (whole.offset_hz != heard.offset_hz)
            tiles::shift_frequency(whole.samples.data(), whole.samples.data(), whole.samples.size(),
                                   (whole.offset_hz - heard.offset_hz) / whole.sample_rate, 0);
        all.back().waveform_rate = whole.sample_rate;
        all.back().waveform = std::move(whole.samples);
    };
    surveyor survey(array, settings, std::move(listeners));
    std::vector<const sample*> rows(samples.rows());
    for (Eigen::Index i = 0; i < samples.rows(); ++i)
        rows[i] = samples.row(i).data();
    survey.push(rows.data(), samples.cols());
    survey.finish();
    std::stable_sort(all.begin(), all.end(),
                     [](const auto& a, const auto& b) { return a.sample_start < b.sample_start; });
    return all;
}

} // namespace gr::subspace
