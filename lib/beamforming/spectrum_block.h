// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bands/filter_bank.h"
#include "bands/sample_queue.h"

namespace gr::subspace {

//! Some spectra of all channels, with the covariance in each bin and weights applied to each bin.
class spectrum_block
{
public:
    spectrum_block(int channels, int bins, int spectra);

    int bins() const { return d_transform.bins(); }
    int hop() const { return d_transform.hop(); }

    //! Stores the spectrum around `centre` in a slot. A channel that is not finite there is zero.
    void analyse(sample_queue& samples, std::int64_t centre, int slot);

    //! Adds up X X^H in each bin over some slots, and `memory` times the sums so far.
    void correlate(int first_slot, int slots, float memory = 0);

    //! Takes the mean of those slots, which is a DC offset, out of the middle bins' sums.
    void leave_out_dc(int first_slot, int slots);

    //! The lower triangle of those sums.
    void covariance(int bin, cmatrix& lower) const;
    double power(int channel) const; //!< summed over the bins too

    //! w^H X in each bin, for [channels, bins] weights. Valid until the next call.
    const sample* combine(int slot, const sample_matrix& weights);

private:
    int d_channels;
    bin_transform d_transform;
    std::ptrdiff_t d_stride; //!< not a power of two, which would crowd the cache's sets
    aligned_samples d_values;
    aligned_samples d_work;
    sample_matrix d_sums; //!< [pairs of channels, bins]
    sample_matrix d_fresh;
};

//! Replaces a covariance's lower triangle by the Cholesky factor of R + loading I, with a little
//! more for rounding. False if it is empty or not finite.
bool factor_loaded(cmatrix& covariance, double loading);

//! The weights of least output w^H (R + loading I) w among those with w^H v = 1:
//!
//!     w = (R + loading I)^-1 v / (v^H (R + loading I)^-1 v)
//!
//! Overwrites R's lower triangle. Returns that least output, or 0 with w = 0 if R is empty.
double least_power_weights(cmatrix& covariance, double loading, const cvector& signature,
                           cvector& weights);

} // namespace gr::subspace
