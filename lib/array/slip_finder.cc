// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "delay_fit.h"
#include "lag_search.h"
#include "step_check.h"

#include <gnuradio/subspace/interruption.h>

#include <gnuradio/subspace/array/slip_finder.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

namespace gr::subspace {

static_assert(slip_finder::look_ahead == lag_search_samples);

class slip_finder::state
{
public:
    explicit state(int n)
        : exact(n), skews(n), d_delays(n), d_check(n), d_settled(n), d_spectra(n), d_usable(n),
          d_offsets(n), d_order(n)
    {
    }

    bool update(const sample* const* channels, int length)
    {
        d_channels = channels;
        d_check.measure(channels, length, d_delays);
        if (!search_is_due())
            return false;
        const bool changed = search(length);
        if (changed) {
            d_credit += search_price;
            d_check.measure(channels, length, d_delays);
        }
        d_settled = d_check;
        return changed;
    }

    const std::vector<int>& delays() const { return d_delays; }

    std::vector<double> exact, skews;
    double crossing = 0;

private:
    using verdict = lag_finding::verdict;

    // In calls of `update`.
    static constexpr int search_price = 256;
    static constexpr int max_credit = 8 * search_price;
    static constexpr int longest_rest = 512;
    static constexpr int references_asked = 3;
    static constexpr double least_slip = 0.6; //!< a smaller delay is skew, for a calibration

    int size() const { return static_cast<int>(d_delays.size()); }

    bool search_is_due()
    {
        const bool first = std::exchange(d_first, false);
        const bool retry = std::exchange(d_retry, false);
        d_credit = std::min(d_credit + 1, max_credit);
        d_routine = ++d_rest >= longest_rest;
        if (!d_routine) {
            if (std::all_of(d_check.sharp.begin(), d_check.sharp.end(), [](bool s) { return s; })) {
                d_settled = d_check;
                return false;
            }
            const bool changed = !first && d_check.differs_from(d_settled);
            if (!(first || changed || retry) || d_credit < search_price)
                return false;
            if (changed && !d_check.may_have_slipped_since(d_settled)) {
                d_settled = d_check;
                return false;
            }
            d_retry = changed; // the change may lie inside the samples searched now
            d_credit -= search_price;
        }
        d_rest = 0;
        return true;
    }

    bool search(int length)
    {
        rank_channels();
        if (d_check.any_coherent() && plainly_in_step(length))
            return false;
        look_at(length);
        // If the two strongest channels share nothing at any lag, the band is empty.
        if (!d_check.any_coherent() && !d_routine &&
            compare(d_order[1], d_order[0], d_delays[d_order[0]]).outcome == verdict::unrelated)
            return false;

        // The best-linked channel may share nothing but a spur, so a second one gets a turn.
        for (int turn = 0; turn < std::min(2, size() - 1); ++turn) {
            if (turn > 0)
                std::rotate(d_order.begin(), d_order.begin() + 1, d_order.end());
            place_channels();
            if (std::count(d_offsets.begin(), d_offsets.end(), std::nullopt) < size() - 1)
                return adopt_offsets();
        }
        return false;
    }

    void look_at(int length)
    {
        d_length = length;
        std::fill(d_usable.begin(), d_usable.end(), std::nullopt);
    }

    //! A peak at the expected lag needs fewer samples than finding one at any lag does.
    bool plainly_in_step(int length)
    {
        constexpr int brief = 1024;
        look_at(std::min(length, brief));
        for (int k = 1; k < size(); ++k) {
            const auto confirms = [&](int reference) {
                return compare(d_order[k], reference, d_delays[reference]).outcome ==
                       verdict::as_expected;
            };
            if (std::none_of(d_order.begin(), d_order.begin() + std::min(k, references_asked),
                             confirms))
                return false;
        }
        return true;
    }

    //! Best linked first; without links, strongest first.
    void rank_channels()
    {
        const bool linked = d_check.any_coherent();
        const auto merit = [&](int c) {
            return linked ? d_check.coherence[c] + d_check.coherence[(c + size() - 1) % size()]
                          : d_check.power[c];
        };
        std::iota(d_order.begin(), d_order.end(), 0);
        std::sort(d_order.begin(), d_order.end(),
                  [&](int a, int b) { return std::pair(-merit(a), a) < std::pair(-merit(b), b); });
    }

    //! Finds each channel's offset, with the first of `d_order` held at its present delay.
    void place_channels()
    {
        std::fill(d_offsets.begin(), d_offsets.end(), std::nullopt);
        d_offsets[d_order[0]] = exact[d_order[0]];
        for (int pass = 0; pass < 2; ++pass) // the second can ask channels that the first placed
            for (const int c : d_order)
                if (!d_offsets[c] || (pass > 0 && *d_offsets[c] != exact[c]))
                    d_offsets[c] = locate(c, pass == 0 ? 1 : references_asked);
    }

    //! One reference that finds the channel where it was outweighs any that find it elsewhere.
    std::optional<double> locate(int channel, int references)
    {
        std::optional<double> offset;
        for (const int reference : d_order) {
            if (reference == channel || !d_offsets[reference])
                continue;
            if (references-- == 0)
                break;
            const lag_finding found =
                compare(channel, reference, std::lround(*d_offsets[reference]));
            if (found.outcome == verdict::as_expected)
                return exact[channel];
            if (found.outcome != verdict::moved)
                continue;
            const double here = *d_offsets[reference] + refine(channel, reference, found.lag);
            if (offset && std::abs(*offset - here) > 2)
                return std::nullopt;
            offset = offset.value_or(here);
        }
        return offset;
    }

    //! Most slips are whole samples, so a fraction has to stand out from its error.
    double refine(int channel, int reference, int lag) const
    {
        constexpr double least_fraction = 0.05; // tuners' filters differ by about this
        const delay_fit fit({ d_channels[channel], d_channels[reference], d_length, lag, false });
        const double delay = fit.delay() - (skews[channel] - skews[reference]);
        if (!(fit.error() < 1 && std::abs(delay - lag) < 1 + std::abs(lag) / 16.0))
            return lag;
        return std::abs(delay - std::round(delay)) > least_fraction + 4 * fit.error()
                   ? delay
                   : std::round(delay);
    }

    lag_finding compare(int channel, int reference, int reference_offset)
    {
        for (const int c : { channel, reference }) {
            if (!d_usable[c])
                d_usable[c] = d_spectra[c].compute(d_channels[c], d_length, d_scratch);
            if (!*d_usable[c])
                return {};
        }
        return d_lags.compare(d_spectra[channel], d_spectra[reference],
                              d_delays[channel] - reference_offset);
    }

    //! The most common offset becomes delay 0; of equally common ones, the lowest channel's.
    bool adopt_offsets()
    {
        const auto in_step = [&](double apart) { return std::abs(apart) < crossing + least_slip; };
        double majority = 0;
        long most = 0;
        for (const auto& offset : d_offsets) {
            const long votes =
                std::count_if(d_offsets.begin(), d_offsets.end(), [&](const auto& other) {
                    return offset && other && in_step(*other - *offset);
                });
            if (votes > most)
                std::tie(most, majority) = std::pair(votes, *offset);
        }
        bool changed = false;
        for (int c = 0; c < size(); ++c) {
            if (!d_offsets[c] || std::abs(*d_offsets[c] - majority) > max_slip)
                continue;
            const double delay = in_step(*d_offsets[c] - majority) ? 0 : *d_offsets[c] - majority;
            changed |= std::exchange(exact[c], delay) != delay;
            d_delays[c] = static_cast<int>(std::lround(delay));
        }
        return changed;
    }

    std::vector<int> d_delays;
    step_check d_check;
    step_check d_settled; //!< as it was after the last search, or when all was well
    int d_credit = max_credit;
    int d_rest = 0;
    bool d_first = true;
    bool d_retry = false;
    bool d_routine = false;

    // One search's workspace.
    const sample* const* d_channels = nullptr;
    int d_length = 0;
    std::vector<whitened_spectrum> d_spectra;
    std::vector<std::optional<bool>> d_usable; //!< empty until the spectrum is computed
    std::vector<std::optional<double>> d_offsets;
    std::vector<int> d_order;
    aligned_samples d_scratch;
    lag_search d_lags;
};

slip_finder::slip_finder(int channels)
    : d_state(std::make_unique<state>(require_range("channels", channels, 2, max_channels)))
{
}
slip_finder::slip_finder(slip_finder&&) noexcept = default;
slip_finder& slip_finder::operator=(slip_finder&&) noexcept = default;
slip_finder::~slip_finder() = default;

bool slip_finder::update(const sample* const* channels, std::size_t length)
{
    return length >= 2 * step_check::samples &&
           d_state->update(channels, static_cast<int>(std::min<std::size_t>(length, look_ahead)));
}

const std::vector<double>& slip_finder::exact_delays() const { return d_state->exact; }
void slip_finder::set_crossing(double samples) { d_state->crossing = samples; }
void slip_finder::set_skews(const std::vector<double>& skews) { d_state->skews = skews; }
const std::vector<int>& slip_finder::delays() const { return d_state->delays(); }

std::vector<slip_change> find_slips(const sample_view& samples, double crossing_samples)
{
    slip_finder finder(static_cast<int>(samples.rows()));
    finder.set_crossing(crossing_samples);
    std::vector<slip_change> changes;
    std::vector<const sample*> channels(samples.rows());
    for (Eigen::Index start = 0; start < samples.cols();
         start += slip_finder::interval(static_cast<int>(samples.rows()))) {
        check_interruption();
        for (Eigen::Index c = 0; c < samples.rows(); ++c)
            channels[c] = samples.row(c).data() + start;
        if (finder.update(channels.data(), samples.cols() - start))
            changes.push_back(
                { static_cast<std::uint64_t>(start), finder.delays(), finder.exact_delays() });
    }
    return changes;
}

} // namespace gr::subspace
