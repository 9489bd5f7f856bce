// SPDX-License-Identifier: GPL-3.0-or-later
#include "following.h"

namespace gr::subspace::tiles {
namespace {

//! The log likelihoods that turn a signal off, and on again. Noise reaches the first once in hours.
constexpr double turn_off = 18;
constexpr double turn_on = 12;

//! For each row, the log likelihood that a track is on and not off.
//!
//! The beams of its bins are added with weights a = s / (1 + s + s_max / 10), for signals s. The
//! mean power x of K snapshots then has K (x - threshold) s / (1 + s). A strong signal must keep a
//! tenth of its power, or its neighbours' skirts would hold it on.
Eigen::ArrayXf row_evidence(air& heard, const track& followed, period rows)
{
    const int n = heard.plane.channels;
    const bool fading = followed.fading_until > heard.block.begin;
    const auto level = static_cast<float>(followed.level());
    // No few cells may speak for a pulse, or a strong narrow signal would hold it on.
    const bool brief = followed.is_brief();
    const float loudest = brief ? 8 : HUGE_VALF;
    const auto strongest =
        brief ? level : static_cast<float>(followed.power_at(followed.strongest_bin()));
    // A profile from few rows is mostly noise, and a flat one serves better.
    const double sharpness = std::pow(level / (1 + level), 2) *
                             snapshots_in(1, static_cast<double>(followed.rows.size()));
    const auto trust = brief ? 0 : static_cast<float>(sharpness / (sharpness + 20));

    std::vector<lanes> powers(rows.size(), lanes::Zero());
    std::vector<lanes> energies;
    // By row: the sums of a, a^2, a s and a times the noise. At first they hold their steps.
    Eigen::Array4Xf sums = Eigen::Array4Xf::Zero(4, rows.size() + 1);
    beam steered;
    const box area{ followed.core, rows };
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g) {
        const track_group& group = followed.group(g);
        const lanes profile =
            (level + trust * (group.power - level)).max(0.F) * mask_of(area.bins, g);
        heard.for_each_stretch(
            g, area, view_of(followed, g), [&](period part, const null_set& nulls) {
                steered.steer(group.signature, nulls);
                const lanes signal = profile * steered.gain;
                const lanes a = signal / (1 + signal + strongest / 10 + nulls.leakage * 10);
                const lanes noise =
                    (fading ? lanes(n - nulls.removed_noise()) : lanes(lanes::Ones())) +
                    nulls.leakage;
                const lanes most = (noise + signal) * loudest;
                heard.cells.for_each_run(g, part, [&](const float* cells, row first, int count) {
                    lanes* const to = &powers[first - rows.begin];
                    if (!fading)
                        return cell_loops().add_power(n, cells, count,
                                                      floats(steered.weights.data()), a.data(),
                                                      most.data(), to->data());
                    energies.assign(count, lanes::Zero());
                    cell_loops().moments(n, cells, count, nulls.for_kernel(false),
                                         { nullptr, energies[0].data(), 0, true });
                    for (int t = 0; t < count; ++t)
                        to[t] += a * energies[t];
                });
                const Eigen::Array4f step(a.sum(), a.square().sum(), (a * signal).sum(),
                                          (a * noise).sum());
                sums.col(part.begin - rows.begin) += step;
                sums.col(part.end - rows.begin) -= step;
            });
    }

    constexpr float hidden = -0.03F; // a signal that cannot be seen must end some time
    Eigen::ArrayXf evidence(rows.size());
    Eigen::Array4d sum = Eigen::Array4d::Zero();
    float slope = 0;
    float threshold = 0;
    for (row t = 0; t < rows.size(); ++t) {
        if (t == 0 || (sums.col(t) != 0).any()) {
            sum += sums.col(t).cast<double>();
            const double s = sum[2] / sum[0];
            const double snapshots =
                snapshots_in(sum[0] * sum[0] / sum[1], 1) / 1.416 / (fading ? n : 1);
            const double excess = std::max(std::log1p(s) * (1 + s) / s - 1, s / 10);
            const bool visible = sum[0] > 1e-3 && sum[1] > 0 && sum[2] > 1e-3 * level;
            slope = visible ? static_cast<float>(snapshots * s / (1 + s) / sum[0]) : 0;
            threshold = static_cast<float>(sum[3] + excess * sum[0]);
        }
        evidence[t] = slope > 0 ? slope * (powers[t].sum() - threshold) : hidden;
    }
    return evidence.min(static_cast<float>(turn_on + 1)).max(static_cast<float>(-turn_off - 1));
}

//! The share of a box's power that lies off the track's beam, and its standard error.
std::pair<double, double> off_beam_share(air& heard, const track& followed, period rows)
{
    const box area{ followed.core, rows & heard.window };
    double on = 0;
    double off = 0;
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g) {
        const beam_measure sums =
            measure(heard, g, area, followed.group(g).signature, view_of(followed, g), true);
        on += (sums.excess * mask_of(area.bins, g)).sum();
        off += ((sums.off_beam - sums.leakage * 3) * mask_of(area.bins, g)).sum();
    }
    const double cells = area.bins.size() * static_cast<double>(area.rows.size());
    const double total = std::max(on, 1e-9) + std::max(off, 0.0);
    return { std::max(off, 0.0) / total,
             cells * std::sqrt(heard.plane.channels / snapshots_in(area)) / total };
}

//! A very narrow signal of changing amplitude may be weak for several times 1 / its bandwidth.
row longest_pause(const grid& plane, const track& followed)
{
    constexpr double rows_per_inverse_bin = 16;
    constexpr int most_pauses = 5;
    if (followed.fine.segments() < 4 || followed.core.size() > 3 || followed.fine.is_line())
        return plane.pause();
    const auto [low, high] = followed.fine.quantiles(0.02, 0.98);
    return std::clamp<row>(std::llround(rows_per_inverse_bin / std::max(high - low, 0.1)),
                           plane.pause(), most_pauses * plane.pause());
}

//! Runs the cumulative sums over the rows. Going backwards, row r is numbered -1 - r.
class walker
{
public:
    walker(air& heard, const track& followed, bool backwards)
        : d_heard(heard), d_track(followed), d_backwards(backwards),
          d_pause(longest_pause(heard.plane, followed))
    {
    }

    void run(presence& state, row until, row stride)
    {
        for (; state.next < until && !state.over; stride *= 2) {
            const period part{ state.next, std::min(until, state.next + stride) };
            Eigen::ArrayXf evidence = row_evidence(d_heard, d_track, real(part));
            if (d_backwards)
                evidence.reverseInPlace();
            for (row t = 0; t < part.size() && !state.over; ++t)
                step(state, evidence[t]);
        }
    }

private:
    period real(period rows) const { return d_backwards ? period{ -rows.end, -rows.begin } : rows; }

    void step(presence& state, double evidence)
    {
        const row after = ++state.next;
        state.doubt = std::max(0.0, state.doubt + (state.on ? -evidence : evidence));
        if (state.doubt == 0) {
            (state.on ? state.end : state.rise) = after;
        } else if (state.doubt > (state.on ? turn_off : turn_on)) {
            state.on = !state.on && is_the_same(state);
            state.doubt = 0;
            (state.on ? state.end : state.rise) = after;
        }
        state.over = !state.on && state.rise - state.end > d_pause;
    }

    //! Whether what comes after a pause has the signature of what came before it.
    bool is_the_same(const presence& state)
    {
        constexpr row look = 4;
        constexpr double most_off_beam = 0.1;
        if (d_track.fading_until > d_heard.block.begin)
            return true;
        const auto [after, error] = off_beam_share(
            d_heard, d_track, real({ state.rise, std::max(state.next, state.rise + look) }));
        if (after <= most_off_beam + 3 * error)
            return true;
        const period before = real({ state.end - look, state.end });
        return before.meets(d_heard.window) &&
               after <=
                   most_off_beam + 3 * error + 1.5 * off_beam_share(d_heard, d_track, before).first;
    }

    air& d_heard;
    const track& d_track;
    bool d_backwards;
    row d_pause;
};

} // namespace

void follow(air& heard, track& followed)
{
    presence state = followed.resumed;
    state.next = std::max(state.next, heard.window.begin);
    walker(heard, followed, false).run(state, heard.block.end, heard.window.size());
    followed.state = state;
    followed.rows.end = std::max(state.end, followed.rows.begin + 1);
}

bool trace(air& heard, track& followed, period anchor)
{
    anchor = anchor & heard.window;
    if (anchor.empty())
        return false;
    const band strongest = best_run(row_evidence(heard, followed, anchor));
    if (strongest.empty())
        return false;
    const row best_first = anchor.begin + strongest.begin;

    const row stride = heard.plane.pause() + 8;
    presence earlier{ true, false, 0, -best_first, -best_first, 0 };
    walker(heard, followed, true).run(earlier, -heard.window.begin, stride);
    presence later{ true, false, 0, best_first + 1, best_first + 1, 0 };
    walker(heard, followed, false).run(later, heard.block.end, stride);
    followed.cut_short = earlier.on && -earlier.end <= heard.window.begin + 2;
    followed.state = later;
    followed.rows = { -earlier.end, later.end };
    return true;
}

} // namespace gr::subspace::tiles
