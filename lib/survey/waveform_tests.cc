// SPDX-License-Identifier: GPL-3.0-or-later
#include "waveform_tests.h"

#include <Eigen/Cholesky>

namespace gr::subspace::tiles {
namespace {

constexpr int most_test_bins = 16;
constexpr row most_test_rows = 256;

double excess_of(const sample_matrix& y) { return y.squaredNorm() - static_cast<double>(y.size()); }

//! The power of y that x predicts, with one gain for each run of rows, less what noise would give.
double predicted_by_time(const sample_matrix& y, const sample_matrix& x, row run)
{
    constexpr double of_noise = 2; // for each gain, as cells are oversampled
    double sum = 0;
    for (row first = 0; first < y.cols(); first += run) {
        const row count = std::min(run, y.cols() - first);
        const auto known = x.middleCols(first, count);
        sum +=
            std::norm(cdouble(known.conjugate().cwiseProduct(y.middleCols(first, count)).sum())) /
                (known.squaredNorm() + 1e-20) -
            of_noise;
    }
    return sum;
}

//! The same with a filter over three rows for each bin, which can delay.
double predicted_by_bin(const sample_matrix& y, const sample_matrix& x)
{
    constexpr int taps = 3;
    const row count = y.cols() - (taps - 1);
    double sum = 0;
    for (int bin = 0; bin < y.rows(); ++bin) {
        Eigen::Matrix3cd gram;
        Eigen::Vector3cd cross;
        for (int i = 0; i < taps; ++i) {
            cross[i] = x.row(bin).segment(i, count).dot(y.row(bin).segment(1, count));
            for (int j = 0; j <= i; ++j)
                gram(i, j) = x.row(bin).segment(i, count).dot(x.row(bin).segment(j, count));
        }
        gram.diagonal() = gram.diagonal().array() * (1 + 1e-5) + 1e-9;
        sum += cross.dot(gram.ldlt().solve(cross)).real() - 1.4 * taps;
    }
    return sum;
}

//! A track's power over the noise in each row.
Eigen::ArrayXf envelope_of(air& heard, const track& known, period rows)
{
    const int middle = known.strongest_bin();
    const band bins = known.core & band{ middle - most_test_bins, middle + most_test_bins };
    return beam_cells(heard, known, { bins, rows })
               .cwiseAbs2()
               .colwise()
               .sum()
               .transpose()
               .array() -
           static_cast<float>(bins.size());
}

//! The mean bin of a track's power in some rows.
double centroid(air& heard, const track& known, period rows)
{
    const box area{ known.core.widened(2) & known.reach, rows };
    const Eigen::ArrayXf powers =
        beam_cells(heard, known, area).cwiseAbs2().rowwise().sum().array().square();
    const auto count = static_cast<float>(powers.size());
    return area.bins.begin +
           (powers * Eigen::ArrayXf::LinSpaced(powers.size(), 0, count - 1)).sum() / powers.sum();
}

} // namespace

box shared_box(const air& heard, const track& young, band host_bins, period host_rows)
{
    const band bins = young.core & host_bins;
    const period rows = young.rows & host_rows & heard.window;
    if (bins.empty() || rows.empty())
        return {};
    const int middle = bins.nearest(young.strongest_bin());
    const auto half = static_cast<int>(std::max<row>(most_test_bins, 512 / rows.size()) / 2);
    return { bins & band{ middle - half, middle + half },
             rows & period{ rows.end - most_test_rows, rows.end } };
}

bool shares_waveform(air& heard, const track& young, const track& host)
{
    // Fading at up to 80 Hz hardly changes a gain in this time, and speech does.
    constexpr double steady_seconds = 0.0034;
    constexpr double most = 0.7;
    const box area = shared_box(heard, young, host.reach, heard.nulled_rows(host));
    if (snapshots_in(area) < 8)
        return false;
    const sample_matrix y = beam_cells(heard, young, area);
    sample_matrix x = beam_cells(heard, host, area);
    // Between a host's spectral lines, its beam holds only what leaks in from the young one.
    constexpr double between_lines = 0.003;
    double strongest = 0;
    for (int bin = area.bins.begin - most_test_bins; bin < area.bins.end + most_test_bins; ++bin)
        strongest = std::max(strongest, host.power_at(bin));
    for (int bin = area.bins.begin; bin < area.bins.end; ++bin)
        if (host.power_at(bin) < between_lines * strongest)
            x.row(bin - area.bins.begin).setZero();
    const double needed = most * excess_of(y) * excess_of(x) / x.squaredNorm();
    if (excess_of(x) < static_cast<double>(x.size()) || needed <= 0)
        return false;
    const row run = std::max<row>(heard.plane.rows_in(steady_seconds), 6);
    return predicted_by_time(y, x, run) > needed ||
           (area.rows.size() >= 16 && predicted_by_bin(y, x) > needed);
}

bool mirrors(air& heard, const track& young, const track& host)
{
    const auto mirror = [&](band bins) {
        return band{ heard.plane.bins + 1 - bins.end, heard.plane.bins + 1 - bins.begin };
    };
    const box area = shared_box(heard, young, mirror(host.reach), heard.nulled_rows(host));
    if (area.bins.empty())
        return false;
    const sample_matrix y = beam_cells(heard, young, area);
    const sample_matrix x =
        beam_cells(heard, host, { mirror(area.bins), area.rows }).colwise().reverse().conjugate();
    return predicted_by_time(y, x, most_test_rows / 4) > 0.4 * excess_of(y);
}

bool envelopes_agree(air& heard, const track& a, const track& b)
{
    constexpr row fewest_rows = 24;
    const period rows = (a.rows.widened(-2) & b.rows.widened(-2)) & heard.window;
    if (rows.size() < fewest_rows)
        return false;
    Eigen::ArrayXf first = envelope_of(heard, a, rows);
    Eigen::ArrayXf second = envelope_of(heard, b, rows);
    // Envelopes that hardly move may follow each other through the receiver's gain alone.
    const float least_swing = 0.1F * std::abs(first.mean() * second.mean());
    first -= first.mean();
    second -= second.mean();
    const float together = std::abs((first * second).mean());
    const auto needed = static_cast<float>(0.3 + 3 / std::sqrt(static_cast<double>(rows.size())));
    return together > least_swing &&
           together > needed * std::sqrt(first.square().mean() * second.square().mean());
}

bool keys_up(air& heard, const track& young)
{
    constexpr row look = 8;
    constexpr row edge = 2;
    const period around = period{ young.rows.begin, young.rows.begin }.widened(look + edge);
    if (young.core.size() > group_bins || around.begin < heard.window.begin ||
        around.end > young.rows.end)
        return false;
    const auto rise = [&](const track& known) {
        const Eigen::ArrayXf powers = envelope_of(heard, known, around);
        return powers.tail(look).mean() / std::max(powers.head(look).mean(), 1.F);
    };
    const std::vector<track*> others = heard.meeting({ young.core, around }, &young);
    const auto goes_on = [&](const track* other) {
        return other->kind != role::transmission || !other->core.meets(young.core) ||
               (other->fading_until <= heard.window.begin && rise(*other) < 5);
    };
    return !others.empty() && rise(young) > 20 &&
           std::all_of(others.begin(), others.end(), goes_on);
}

bool replaces(air& heard, const track& young, const track& host)
{
    const box area = shared_box(heard, young, host.core, young.rows);
    return !area.bins.empty() &&
           excess_power(heard, area) <
               1.1 * excess_of(beam_cells(heard, young.signature_at(area.bins.middle()), area)) /
                       (area.bins.size() * static_cast<double>(area.rows.size())) +
                   3 * std::sqrt(heard.plane.channels / snapshots_in(area));
}

bool sweeps_on(air& heard, const track& a, const track& b)
{
    constexpr row look = 4;
    const track& first = a.rows.middle() < b.rows.middle() ? a : b;
    const track& second = &first == &a ? b : a;
    const row turn = (first.rows.end + second.rows.begin) / 2;
    // Not the rows next to the turn, in which a hop shows on both frequencies.
    const period before{ turn - 2 - look, turn - 2 };
    const period after{ turn + 2, turn + 2 + look };
    const period earlier{ before.begin - 2 * look, before.end - 2 * look };
    if (earlier.begin < std::max(heard.window.begin, first.rows.begin) ||
        after.end > heard.window.end || first.rows.gap_to(second.rows) > look)
        return false;
    const double last = centroid(heard, first, before);
    const double expected = 2 * last - centroid(heard, first, earlier);
    const double apart = std::abs(first.core.middle() - second.core.middle());
    return std::abs(centroid(heard, second, after) - expected) <
           std::min(apart / 3, 1 + std::abs(expected - last));
}

bool beat_steadily(air& heard, const track& a, const track& b)
{
    constexpr row lag = 16;
    const period rows = a.rows & b.rows & heard.window;
    if (rows.size() < 2 * lag)
        return false;
    // The strongest of each one's bins that are near the other.
    const auto line_of = [&](const track& own, const track& other) {
        const int nearest = own.core.nearest(other.core.middle());
        const band near = band{ nearest, nearest + 1 }.widened(4) & own.core;
        int bin = nearest;
        for (int k = near.begin; k < near.end; ++k)
            bin = own.power_at(k) > own.power_at(bin) ? k : bin;
        return beam_cells(heard, own, { { bin, bin + 1 }, rows });
    };
    const Eigen::RowVectorXcf beat = line_of(a, b).cwiseProduct(line_of(b, a).conjugate());
    const row count = rows.size() - lag;
    return std::abs(beat.head(count).dot(beat.tail(count))) >
           0.8 * beat.head(count).norm() * beat.tail(count).norm();
}

} // namespace gr::subspace::tiles
