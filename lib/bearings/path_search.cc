// SPDX-License-Identifier: GPL-3.0-or-later
#include "path_search.h"

namespace gr::subspace {

namespace {

constexpr double further_path_odds = 0.1; //!< prior, for each path after the first
constexpr double gamma_range_nats = 6.9;  //!< a further path is up to 30 dB weaker
constexpr double credibility = 0.95;

//! Paths of equal power only pay together, so the search goes on past a failure.
constexpr std::size_t lookahead = 2;

int strongest_path(const path_fit& fit)
{
    int strongest = 0;
    for (int k = 1; k < static_cast<int>(fit.paths().size()); ++k)
        strongest = fit.power(k) > fit.power(strongest) ? k : strongest;
    return strongest;
}

//! The mismatch that goes with a fit's paths. Splitting a path by d beams changes its signature by
//! d^4 / 64 in power. Mismatch is smooth and would imitate that, so the split can be believed only
//! on an array with less. And what reflects an echo scatters too.
mismatch_prior prior_for(const path_fit& fit, int strongest)
{
    constexpr double scatter_share = 0.02; // of the echoes' power, at the least
    mismatch_prior prior = fit.prior();
    double echoes = 0;
    double closest = std::numeric_limits<double>::infinity();
    const atoms& paths = fit.paths();
    for (int k = 0; k < static_cast<int>(paths.size()); ++k) {
        echoes += k == strongest ? 0 : fit.power(k) * fit.array().elements() / fit.energy();
        for (int other = 0; other < k; ++other)
            closest = std::min(
                closest, fit.array().beams_between(paths[k].direction, paths[other].direction));
    }
    prior.ceiling = std::min(prior.ceiling, std::pow(closest, 4) / 64);
    prior.bottom = std::max(prior.bottom, std::min(scatter_share * echoes, prior.ceiling / 4));
    return prior;
}

double error_from(const path_fit& fit, const mismatch_prior& prior, int path,
                  double variance_per_epsilon)
{
    // Only errors of phase move a bearing, and mismatch may be all in the phases. It is measured
    // with few degrees of freedom, hence Student's factor.
    constexpr double all_in_phase = 2;
    const leftover left = fit.left();
    const mismatch_prior::posterior found = prior.given(left);
    const double student = 1 + 0.75 / left.freedom;
    const double excess = found.mismatched * (found.variance - prior.sampling);
    double error = std::sqrt((prior.sampling + all_in_phase * student * student * excess) *
                             variance_per_epsilon);

    // Near endfire the response follows the angle's square: map two errors each way through that.
    const double clearance = fit.array().clearance(fit.paths()[path].direction);
    if (clearance < 0.5) {
        const double reach = 4 * error * clearance;
        const double outwards = std::sqrt(clearance * clearance + reach) - clearance;
        const double inwards = clearance - std::sqrt(std::max(0.0, clearance * clearance - reach));
        error = std::max(outwards, inwards) / 2;
    }
    return error < pi / 2 ? error : pi / 2;
}

} // namespace

double path_search::local_error(path_fit& fit, int path)
{
    return error_from(fit, fit.prior(), path, fit.curvature_at(path).variance);
}

// With no atom, epsilon is the signature's own scale. Like the first gamma, it has a flat prior in
// its logarithm, which cancels between them.
void path_search::begin(path_fit& fit)
{
    d_count = 0;
    d_trial.clear();
    fit.place(d_trial, fit.mean_power());
    const leftover left = fit.left();
    d_diffuse = fit.log_likelihood() - left.log_likelihood(fit.epsilon()) +
                left.log_likelihood(left.residual / left.freedom) +
                std::log(2 * pi / left.freedom) / 2;
}

// evidence = the peak likelihood, times for each parameter the prior's mass under the peak. That
// is e nats wide in log gamma. K paths can be found in K! orders.
void path_search::try_start(path_fit& fit, double epsilon)
{
    fit.place(d_trial, epsilon);
    fit.settle();
    const int strongest = strongest_path(fit);
    const path_fit::curvature peak = fit.curvature_at(strongest);
    const auto paths = static_cast<double>(d_trial.size());
    const leftover left = fit.left();
    const double base = fit.log_likelihood() - left.log_likelihood(fit.epsilon()) +
                        peak.log_volume + paths * (1 - std::log(fit.array().extent())) +
                        (paths - 1) * std::log(further_path_odds / gamma_range_nats) +
                        std::log(std::tgamma(paths + 1)) - d_diffuse;
    mismatch_prior prior = prior_for(fit, strongest);
    const double error_rad = error_from(fit, prior, strongest, peak.variance);
    const double evidence = base + prior.given(left).log_evidence;
    prior.sampling += strictness * prior.power;

    if (d_count == d_found.size())
        d_found.emplace_back();
    explanation& entry = d_found[d_count];
    entry.paths = fit.paths();
    entry.epsilon = fit.epsilon();
    entry.evidence = std::isfinite(evidence) ? evidence : std::numeric_limits<double>::lowest();
    entry.strict_evidence = base + prior.given(left).log_evidence;
    entry.residual = left.residual;
    entry.strongest = fit.paths()[strongest].direction;
    entry.error_rad = error_rad;
    const auto is_same = [&](const explanation& known) {
        return known.paths.size() == entry.paths.size() &&
               std::abs(known.residual - entry.residual) < 0.1 * entry.residual &&
               fit.array().beams_between(known.strongest, entry.strongest) < 0.1;
    };
    d_count += std::none_of(d_found.data(), &entry, is_same);
}

const path_search::explanation& path_search::likeliest(std::size_t first) const
{
    return *std::max_element(d_found.data() + first, d_found.data() + d_count,
                             [](const auto& a, const auto& b) { return a.evidence < b.evidence; });
}

// Tries one path more than explanation `from`, or a first one. Returns the closest fit, if any.
const path_search::explanation* path_search::extend(path_fit& fit, int from)
{
    // Until the mismatch is known, a moderate one lets the others' powers steer the scan.
    constexpr double moderate_mismatch = 0.03;
    const std::size_t first = d_count;
    const double epsilon = from < 0 ? moderate_mismatch * fit.mean_power() : d_found[from].epsilon;
    const auto restart = [&] {
        d_trial.clear();
        if (from >= 0)
            d_trial = d_found[from].paths;
    };
    restart();
    fit.place(d_trial, epsilon);
    const double unexplained = fit.left().residual / fit.energy();
    const bool may_split = d_trial.size() == 1 && unexplained < 0.15;
    d_starts = fit.candidates(d_trial.size() < 2 ? 3 : 1);
    for (const unit_vector& start : d_starts) {
        restart();
        d_trial.push_back({ start, unexplained * fit.mean_power() });
        try_start(fit, epsilon);
        if (fit.is_clean())
            return &d_found[d_count - 1];
    }
    // Two close paths in phase leave a symmetric residual, which no single direction explains.
    for (int angle = 0; may_split && angle < fit.array().angles(); ++angle) {
        const atom whole = d_found[from].paths[0];
        d_trial.clear();
        for (const double side : { -1, 1 }) {
            std::array<double, 2> steps{};
            steps[angle] = side * std::min(0.3, 0.5 / fit.array().sharpness());
            d_trial.push_back(
                { fit.array().moved(whole.direction, steps.data()), whole.gamma / 4 });
        }
        try_start(fit, epsilon);
    }
    return std::min_element(d_found.data() + first, d_found.data() + d_count,
                            [](const auto& a, const auto& b) { return a.residual < b.residual; });
}

void path_search::run(path_fit& fit, int most_paths, bearing& found)
{
    begin(fit);
    for (int paths = 1, from = -1; paths <= most_paths; ++paths) {
        const std::size_t before = d_count;
        const explanation* closest = extend(fit, from);
        if (d_count == before || fit.is_clean() ||
            likeliest(0).paths.size() + lookahead <= static_cast<std::size_t>(paths))
            break;
        from = static_cast<int>(closest - d_found.data());
    }
    if (d_count == 0) {
        found = {};
        return;
    }
    conclude(fit, found);
    found.widening = found.error_rad / likeliest(0).error_rad;
}

void path_search::follow(path_fit& fit, bearing& found)
{
    begin(fit);
    d_trial = found.paths;
    try_start(fit, found.epsilon);
    describe(fit, found);
    found.evidence = d_found[0].evidence;
    found.strict_evidence = d_found[0].strict_evidence;
    found.error_rad = std::min(pi / 2, found.widening * d_found[0].error_rad);
}

void path_search::conclude(path_fit& fit, bearing& found)
{
    const explanation& best = likeliest(0);
    if (&best != &d_found[d_count - 1] || fit.left().residual != best.residual)
        fit.place(best.paths, best.epsilon);
    describe(fit, found);
    found.evidence = found.strict_evidence = std::numeric_limits<double>::lowest();
    for (std::size_t k = 0; k < d_count; ++k) {
        found.evidence = log_sum(found.evidence, d_found[k].evidence);
        found.strict_evidence = log_sum(found.strict_evidence, d_found[k].strict_evidence);
    }
    const double total = found.evidence;

    // A grating lobe has the very same response. It is an ambiguity, and widens no error.
    const manifold& array = fit.array();
    d_responses.resize(array.size(), 2);
    d_offsets.assign(d_count, 0);
    found.rivals.clear();
    for (std::size_t k = 0; k < d_count; ++k) {
        const explanation& other = d_found[k];
        if (&other == &best)
            continue;
        d_offsets[k] = angle_between(other.strongest, best.strongest);
        if (array.beams_between(other.strongest, best.strongest) < same_beam)
            continue;
        array.response().steer(best.strongest, &d_responses(0, 0));
        array.response().steer(other.strongest, &d_responses(0, 1));
        if (std::abs(d_responses.col(0).dot(d_responses.col(1))) > 0.995 * array.elements())
            d_offsets[k] = 0;
        else if (std::exp(other.evidence - total) > 1 - credibility)
            found.rivals.push_back(other.strongest);
    }
    found.error_rad = best.evidence > total - 1e-3
                          ? best.error_rad
                          : std::min(pi / 2, credible_radius(total) / 1.96);
}

// The posterior of the bearing is a Gaussian for each explanation.
double path_search::credible_radius(double total) const
{
    const auto held_within = [&](double radius) {
        double held = 0;
        for (std::size_t k = 0; k < d_count; ++k) {
            const double scale = 1 / (std::sqrt(2.0) * d_found[k].error_rad);
            if (d_found[k].evidence > total - 7) // else under a thousandth
                held += std::exp(d_found[k].evidence - total) *
                        (std::erf((radius - d_offsets[k]) * scale) +
                         std::erf((radius + d_offsets[k]) * scale)) /
                        2;
        }
        return held;
    };
    double low = likeliest(0).error_rad;
    double high = pi;
    while (high > 1.03 * low && low > 0) {
        const double middle = std::sqrt(low * high);
        (held_within(middle) < credibility ? low : high) = middle;
    }
    return high;
}

void path_search::describe(path_fit& fit, bearing& found)
{
    found.paths = fit.paths();
    found.shares.resize(found.paths.size());
    for (int k = 0; k < static_cast<int>(found.paths.size()); ++k) {
        found.shares[k] = fit.power(k) * fit.array().elements() / fit.energy();
        for (int at = k; at > 0 && found.shares[at] > found.shares[at - 1]; --at) {
            std::swap(found.shares[at], found.shares[at - 1]);
            std::swap(found.paths[at], found.paths[at - 1]);
        }
    }
    found.epsilon = fit.epsilon();
    found.misfit = std::min(1.0, fit.left().residual / fit.energy());
    found.mismatch = found.misfit / fit.left().freedom;
    found.clean = fit.is_clean();
}

} // namespace gr::subspace
