// SPDX-License-Identifier: GPL-3.0-or-later
#include "ghosts.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "copies.h"
#include "echoes.h"
#include "fading.h"

namespace gr::subspace {
namespace {

//! The eigenbeams of what is left of a signal subspace.
class remaining_beams
{
public:
    remaining_beams(const excerpt& samples, const cmatrix& weights, const rvector& powers)
        : d_mixtures(cmatrix::Identity(powers.size(), powers.size())), d_powers(powers),
          d_rows(samples.beams(weights))
    {
    }

    const cmatrix& mixtures() const { return d_mixtures; }
    const rvector& powers() const { return d_powers; }
    const sample_matrix& rows() const { return d_rows; }
    bool has_pairs() const { return d_powers.size() > 1; }

    void null(const cmatrix& directions)
    {
        if (directions.cols() == 0)
            return;
        const cmatrix others = complement(directions);
        const hermitian_eigen eigen(product(others.adjoint() * d_powers.asDiagonal(), others));
        const cmatrix kept = product(others, eigen.vectors());
        d_mixtures = product(d_mixtures, kept);
        d_powers = eigen.values();
        d_rows = mix_rows(kept.adjoint(), d_rows);
    }

private:
    cmatrix d_mixtures; //!< of the first beams, as orthonormal columns
    rvector d_powers;
    sample_matrix d_rows;
};

//! `pieces` are the same beams from the usual excerpt.
echo_set search_stretch(const window_waveforms& samples, const cmatrix& weights,
                        const sample_matrix& pieces, double noise)
{
    const excerpt whole(samples.window, samples.typical, excerpt::stretch);
    const sample_matrix own = whole.is_plain() ? sample_matrix() : whole.beams(weights);
    const sample_matrix& beams = whole.is_plain() ? pieces : own;
    if (samples.history.cols() == 0)
        return find_late_echoes(beams, noise);
    sample_matrix joined(beams.rows(), samples.history.cols() + beams.cols());
    joined << mix_rows(weights, samples.history), beams;
    const cvector dc = weights.lazyProduct(whole.dc(samples.window.usable[0]));
    joined.leftCols(samples.history.cols()).colwise() -= dc.cast<sample>();
    return find_late_echoes(joined, noise);
}

//! A narrow waveform is still itself an eighth of a frame later.
int narrow_dimensions(const remaining_beams& beams, double noise, Eigen::Index run)
{
    constexpr double drift = 0.01; // of its power, what one emitter's drift may put elsewhere
    const cmatrix later = lagged_covariance(beams.rows(), static_cast<int>(run / 8 + 1));
    const rvector unit = ((beams.powers().array() - 1).max(0.3) * noise).inverse();
    const rvector kept = unit.cwiseProduct(later.cwiseAbs2().lazyProduct(unit));
    int dimensions = 0;
    for (int j = 0, first = -1; j < kept.size(); ++j) {
        if (kept(j) > 0.5 && first < 0)
            first = j;
        else if (kept(j) > 0.5 && beams.powers()(j) > drift * beams.powers()(first))
            dimensions = j + 1;
    }
    return dimensions;
}

} // namespace

ghost_set find_ghosts(const window_waveforms& samples, const cmatrix& weights,
                      const rvector& powers, const waveform& quiet, const noise_floor& floor)
{
    const excerpt pieces(samples.window, samples.typical);
    remaining_beams beams(pieces, weights, powers);
    const double noise = power_of(quiet);
    const double threshold =
        floor.threshold * (floor.unsure ? thermal_share(beams.rows(), powers, quiet) : 1);

    cmatrix echoes(powers.size(), 0);
    cmatrix others(powers.size(), 0);
    ghost_set ghosts{ {}, echoes };
    const auto take_echoes = [&](echo_set found) {
        found.slopes.row(0).setZero(); // which would only bend the strongest emitter's signature
        append_columns(ghosts.parents, product(beams.mixtures(), found.parents) / std::sqrt(noise));
        append_columns(echoes, product(beams.mixtures(), found.echoes));
        append_columns(others, product(beams.mixtures(), found.slopes));
        cmatrix both = found.echoes;
        append_columns(both, found.slopes);
        beams.null(both);
    };
    const auto take_others = [&](const cmatrix& directions) {
        append_columns(others, product(beams.mixtures(), directions));
        beams.null(directions);
    };
    // These go first, since one dimension may hold several emitters' and so tie them together.
    take_others(find_faint_copies(beams.rows(), powers, noise, threshold));
    if (beams.has_pairs()) {
        const excerpt thinned(samples.window, samples.typical, excerpt::thinned);
        const cmatrix faded =
            pieces.is_whole()
                ? find_fading(beams.rows(), noise, thinned.run_length())
                : find_fading(thinned.beams(product(beams.mixtures().adjoint(), weights)), noise,
                              thinned.run_length());
        ghosts.fades = faded.cols() > 0;
        take_others(faded);
    }

    const echo_set late =
        beams.has_pairs() ? search_stretch(samples, product(beams.mixtures().adjoint(), weights),
                                           beams.rows(), noise)
                          : echo_set(1);
    take_echoes(late);

    // More emitters than beams never come apart, so they would pass for copies. But copies do not
    // fill an array so evenly.
    const bool evenly_filled = (floor.overfull && powers(0) < 100) ||
                               (floor.unsure && powers.size() > 2 && powers(0) < 10 * powers(2));
    const bool has_memory = late.has_memory && !evenly_filled;
    // A filter cannot take apart a beam in which an echo is as strong as its parent.
    for (int round = 0; round < 2 && beams.has_pairs(); ++round) {
        copy_set copies = find_copies(beams.rows(), quiet, threshold, has_memory);
        if (floor.unsure && !copies.settled && copies.directions.cols() == 0) // by about 3 dB
            copies = find_copies(beams.rows(), quiet, 2 * floor.threshold, has_memory);
        take_others(copies.directions);
        if (copies.settled || round > 0 || !beams.has_pairs())
            break;
        const echo_set close = find_close_echoes(beams.rows(), noise);
        if (close.echoes.cols() == 0 && (close.slopes.cols() == 0 || copies.directions.cols() > 0))
            break;
        take_echoes(close);
    }
    append_columns(ghosts.directions = echoes, others);
    if (beams.has_pairs() && late.has_memory && samples.window.samples.frames > 1)
        ghosts.narrow = narrow_dimensions(beams, noise, pieces.run_length());
    return ghosts;
}

} // namespace gr::subspace
