// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Welch's averages of two channels x and y, in bins that rise in frequency.
struct cross_spectrum {
    static constexpr int bins = 256;
    using reals = Eigen::Array<double, bins, 1>;
    using complexes = Eigen::Array<cdouble, bins, 1>;

    //! Of `count` samples each, with x read `lag` samples later. Without `keep_dc` their means go.
    cross_spectrum(const sample* x, const sample* y, Eigen::Index count, int lag, bool keep_dc);

    int lag;
    int segments = 0;
    reals x_power = reals::Zero();
    reals y_power = reals::Zero();
    complexes cross = complexes::Zero();       //!< X conj(Y)
    complexes cross_later = complexes::Zero(); //!< the same with y one sample on
};

//! The maximum-likelihood fit of a delay and a phase to a cross-spectrum (Knapp and Carter). It
//! uses the strongest unbroken stretch of the band: any two tones would fit some delay.
class delay_fit
{
public:
    explicit delay_fit(const cross_spectrum& spectrum);

    double delay() const { return d_lag + d_fraction; } //!< of x, in samples
    double error() const { return d_error; }            //!< its standard error; may be infinite

    //! 1 when that delay leaves one phase in every bin, and 0 if the channels share nothing.
    double flatness() const;

    //! The phase of x over y at frequency 0, if x has this delay.
    double phase_given(double delay) const { return std::arg(sum(delay - d_lag)); }

    //! 1 for the bins that it uses, else 0.
    cross_spectrum::reals shared() const { return (d_weights > 0).cast<double>(); }

private:
    cross_spectrum::complexes turned(double fraction) const;
    cdouble sum(double fraction) const { return (d_weights * turned(fraction)).sum(); }

    int d_lag;
    cross_spectrum::reals d_weights, d_frequencies, d_phases;
    double d_fraction = 0;
    double d_error = HUGE_VAL;
};

} // namespace gr::subspace
