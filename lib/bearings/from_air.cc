// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/hermitian_eigen.h"
#include "common/require.h"
#include "manifold.h"

#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {
namespace {

constexpr int fewest_directions = 3; // two always have a second solution
constexpr int most_directions = 64;
constexpr double usual_misfit = 0.01; //!< of a plane wave on a real array; the scale of the loss

//! The channels' phases, and the bearings that go with them.
struct air_solution {
    rvector phases;
    double loss = 0; //!< sum of log(misfit + usual_misfit): Cauchy's, so an echo has little say
    double error_rad = 0; //!< of the phases, along their least certain combination
};

class air_fit
{
public:
    //! `signatures` have unit amplitudes. `stretch` is each one's carrier over the manifold's.
    air_fit(manifold& array, cmatrix signatures, rvector stretch)
        : d_array(array), d_signatures(std::move(signatures)), d_stretch(std::move(stretch))
    {
    }

    //! Any bearing for one signature fixes the phases. Refines the few that suit the others best.
    void try_reference(Eigen::Index reference, std::vector<air_solution>& solutions)
    {
        const std::vector<unit_vector>& units = d_array.units();
        const auto phases_for = [&](const unit_vector& unit) -> rvector {
            return d_signatures.col(reference).array().arg().matrix() -
                   wave_phases(reference, unit);
        };
        Eigen::ArrayXf merit(units.size());
        for (std::size_t g = 0; g < units.size(); ++g) {
            check_interruption();
            merit(static_cast<Eigen::Index>(g)) = static_cast<float>(-locate(phases_for(units[g])));
        }
        merit += 1 - merit.minCoeff();
        std::vector<unit_vector> starts;
        d_array.pick_peaks(merit, 0, 3, starts);
        for (const unit_vector& start : starts)
            solutions.push_back(refine(phases_for(start)));
    }

private:
    rvector wave_phases(Eigen::Index m, const unit_vector& unit) const
    {
        return d_stretch(m) * d_array.response().phases.lazyProduct(unit);
    }

    cvector corrected(Eigen::Index m, const rvector& phases) const
    {
        return d_signatures.col(m).array() * (cdouble(0, -1) * phases.array()).exp();
    }

    //! Gives each signature its best bearing on the grid, and returns the loss.
    double locate(const rvector& phases)
    {
        const cvector turn = (cdouble(0, -1) * phases.array()).exp() / d_array.elements();
        double loss = 0;
        d_bearings.clear();
        for (Eigen::Index m = 0; m < d_signatures.cols(); ++m) {
            d_array.grid().energy(cvector(d_signatures.col(m).cwiseProduct(turn)), d_score);
            Eigen::Index best = 0;
            loss += std::log(1 + usual_misfit - d_score.maxCoeff(&best));
            d_bearings.push_back(d_array.units()[best]);
        }
        return loss;
    }

    // Gauss-Newton. A signature's phase errors r count only beyond a common phase and its bearing's
    // slope: with P the projector away from those, the step solves (sum w P) step = sum w P r.
    air_solution refine(rvector phases)
    {
        constexpr int steps = 25;
        const int n = d_array.size();
        const cmatrix common = cmatrix::Constant(n, n, 1.0 / n);
        air_solution found;
        for (int step = 0; step < steps; ++step) {
            if (step % 10 == 0)
                locate(phases);
            cmatrix information = cmatrix::Zero(n, n);
            cvector pull = cvector::Zero(n);
            double weights = 0, squares = 0;
            found.loss = 0;
            for (Eigen::Index m = 0; m < d_signatures.cols(); ++m) {
                unit_vector& unit = d_bearings[m];
                const cvector left = corrected(m, phases + wave_phases(m, unit));
                rvector errors = (left * std::conj(left.sum())).array().arg();
                errors.array() -= errors.mean();
                const rvector slope = wave_phases(m, d_array.tangent(unit, 0));
                const double turn = slope.dot(errors) / slope.squaredNorm();
                errors -= turn * slope;
                unit = d_array.moved(unit, &turn);

                const double misfit = errors.squaredNorm() / n;
                const double weight = 1 / (1 + misfit / usual_misfit);
                const cvector along = slope.normalized();
                information += weight * (cmatrix::Identity(n, n) - common -
                                         along.lazyProduct(along.adjoint()));
                pull += weight * errors;
                found.loss += std::log(misfit + usual_misfit);
                weights += weight;
                squares += weight * errors.squaredNorm();
            }
            const hermitian_eigen axes(information); // its last is the common phase
            const auto vectors = axes.vectors().leftCols(n - 1);
            const auto values = axes.values().head(n - 1).array();
            phases +=
                vectors
                    .lazyProduct(
                        (vectors.adjoint().lazyProduct(pull).array() / (values + 1e-3)).matrix())
                    .real();
            const double freedom = weights * (n - 2) - (n - 1);
            found.error_rad =
                freedom > 0.5 ? std::sqrt(squares / freedom / values.minCoeff() / n) : pi;
        }
        found.phases = phases.array() - phases(0);
        return found;
    }

    manifold& d_array;
    cmatrix d_signatures; //!< [n, emitters]
    rvector d_stretch;
    std::vector<unit_vector> d_bearings;
    Eigen::ArrayXf d_score;
};

//! The first of each group of signatures that are alike, since one direction tells only once.
std::vector<Eigen::Index> distinct_columns(const cmatrix& signatures)
{
    std::vector<Eigen::Index> kept;
    for (Eigen::Index m = 0; m < signatures.cols() && kept.size() < most_directions; ++m)
        if (signatures.col(m).allFinite() && signatures.col(m).cwiseAbs2().minCoeff() > 0 &&
            std::none_of(kept.begin(), kept.end(), [&](Eigen::Index k) {
                return likeness(signatures.col(k), signatures.col(m)) > 1 - 2 * usual_misfit;
            }))
            kept.push_back(m);
    return kept;
}

//! The median over the emitters of each channel's level, against channel 0.
rvector median_gains_db(const cmatrix& signatures)
{
    rmatrix levels = 10 * signatures.array().abs2().log10();
    levels.rowwise() -= levels.colwise().mean();
    for (auto row : levels.rowwise())
        std::sort(row.begin(), row.end());
    const rvector medians =
        (levels.col(levels.cols() / 2) + levels.col((levels.cols() - 1) / 2)) / 2;
    return medians.array() - medians(0);
}

} // namespace

calibration calibrate_from_air(const cmatrix& signatures, const rvector& carriers_hz,
                               const antenna_array& array, double frequency_hz)
{
    constexpr int references = 6;
    constexpr double largest_error = 4 * radians_per_degree;
    constexpr double decisive_nats = 6;
    const int n = array.size();
    if (signatures.rows() != n ||
        (carriers_hz.size() > 0 && carriers_hz.size() != signatures.cols()))
        refuse("the signatures are ", signatures.rows(), " by ", signatures.cols(),
               ", but there are ", n, " antennas and ", carriers_hz.size(), " frequencies");
    if (!array.placed())
        refuse("calibrating from the air needs the array's geometry");
    manifold waves(array, frequency_hz, rvector::Ones(n), {});
    if (waves.mirror_image(waves.units().front()))
        refuse("a line of antennas cannot tell a slope of phase from a turn: it needs a pilot at a "
               "known bearing");
    const std::vector<Eigen::Index> kept = distinct_columns(signatures);
    const auto count = static_cast<Eigen::Index>(kept.size());
    if (count < fewest_directions)
        refuse("emitters from ", count,
               " directions were heard on all channels, but it takes at least ", fewest_directions,
               ": listen for longer, or use a pilot");

    calibration made({}, frequency_hz > 0 ? frequency_hz : array.frequency_hz());
    const cmatrix heard = signatures(Eigen::seq(0, n - 1), kept);
    rvector stretch = rvector::Ones(count);
    for (Eigen::Index m = 0; m < count && carriers_hz.size() > 0; ++m)
        if (const double ratio = carriers_hz(kept[m]) / made.frequency_hz; ratio > 0)
            stretch(m) = ratio;
    air_fit fit(waves, heard.array() / heard.array().abs(), stretch);
    std::vector<air_solution> solutions;
    for (Eigen::Index m = 0; m < std::min<Eigen::Index>(count, references); ++m)
        fit.try_reference(m, solutions);

    const air_solution& best =
        *std::min_element(solutions.begin(), solutions.end(),
                          [](const auto& a, const auto& b) { return a.loss < b.loss; });
    if (!(best.error_rad < largest_error))
        refuse("the ", count, " emitters leave the phases uncertain by ",
               std::min(180.0, std::ceil(best.error_rad / radians_per_degree)),
               " degrees: it takes more of them, from all around, and the right geometry");
    const auto as_gains = [](const rvector& phases) -> cvector {
        return (cdouble(0, 1) * phases.array()).exp();
    };
    for (const air_solution& other : solutions)
        if ((other.loss - best.loss) * (n - 2) / 2 < decisive_nats &&
            likeness(as_gains(other.phases), as_gains(best.phases)) < 1 - 2 * usual_misfit)
            refuse("two sets of phases fit the ", count,
                   " emitters alike: it takes more of them, from all around");

    const rvector gains_db = median_gains_db(heard);
    for (int c = 0; c < n; ++c)
        made.channels.push_back(
            { gains_db(c), std::remainder(best.phases(c) / radians_per_degree, 360) });
    return made;
}

} // namespace gr::subspace
