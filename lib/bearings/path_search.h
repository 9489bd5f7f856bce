// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_fit.h"

namespace gr::subspace {

//! What the paths of one signature are believed to be.
struct bearing {
    atoms paths;                     //!< of the likeliest explanation, strongest first
    std::vector<double> shares;      //!< each one's power over the signature's
    std::vector<unit_vector> rivals; //!< far directions that may be the strongest instead
    double epsilon = 0;              //!< as in path_fit
    double misfit = 1;               //!< share of the signature that the paths leave
    double mismatch = 1;             //!< the same for each dimension that they leave
    bool clean = false;              //!< whether sampling accounts for that
    double error_rad = pi / 2;       //!< half the radius that holds 95 % of the posterior
    double widening = 1;             //!< of that error by the other explanations
    double evidence = 0;             //!< nats for paths, over a signature of no direction
    double strict_evidence = 0;      //!< the same, with no credit for fitting beyond `strictness`

    const unit_vector& direction() const { return paths.front().direction; }
    bool is_diffuse() const { return !clean && misfit > 0.1; } //!< more than arrays' errors leave
};

//! No tuners agree better than this, so a closer fit is no further sign of calibration.
constexpr double strictness = 1e-3;

//! The posterior over explanations of a signature: how many paths, and from where.
//!
//! An explanation's evidence is path_fit's marginal likelihood, summed over the priors of the
//! mismatch, the gammas and the angles. It alone chooses the paths and sets the error.
class path_search
{
public:
    //! Leaves the posed `fit` on the likeliest explanation with 1 to `most_paths` paths.
    void run(path_fit& fit, int most_paths, bearing& found);

    //! For a signature that has hardly changed: refits the paths of `found`, and seeks no others.
    void follow(path_fit& fit, bearing& found);

    //! Takes the paths, their shares and the misfit from a fit as it stands.
    static void describe(path_fit& fit, bearing& found);

    //! One path's standard error in radians, if the fit's explanation is right.
    static double local_error(path_fit& fit, int path);

private:
    struct explanation {
        atoms paths;
        double epsilon;
        double evidence, strict_evidence;
        double residual;
        unit_vector strongest;
        double error_rad;
    };

    void begin(path_fit& fit);
    void try_start(path_fit& fit, double epsilon);
    const explanation* extend(path_fit& fit, int from);
    const explanation& likeliest(std::size_t first) const;
    void conclude(path_fit& fit, bearing& found);
    double credible_radius(double total) const;

    double d_diffuse = 0;             //!< the log evidence of no direction
    std::vector<explanation> d_found; //!< the first `d_count`; the others keep their storage
    std::size_t d_count = 0;
    std::vector<double> d_offsets; //!< of their strongest paths from the likeliest's
    atoms d_trial;
    std::vector<unit_vector> d_starts;
    cmatrix d_responses;
};

} // namespace gr::subspace
