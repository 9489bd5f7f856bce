// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "held_samples.h"
#include "spectrum_block.h"

namespace gr::subspace {

//! Weights that differ from bin to bin, applied to one stretch at a time.
class bin_beams
{
public:
    //! A stretch needs this many samples on either side.
    static constexpr int margin_for(int bins)
    {
        return (synthesis_bank::delay_hops + 2) * bins / 2;
    }

    bin_beams(int channels, int bins, int longest_stretch);

    int bins() const { return d_block.bins(); }

    void analyse(const held_samples& samples);

    //! Adds the stretch to the bins' covariances, which forget within a few windows. A stretch
    //! that does not follow the last one starts them afresh.
    void learn(const held_samples& samples, int own_count);

    //! An interferer with echoes fills several dimensions of the band, but one in each bin. So
    //! each bin gets the better of the window's weights and
    //!
    //!     w = (R + c n P I)^-1 v / (v^H (R + c n P I)^-1 v)
    //!
    //! P is the bin's output power. Loading in proportion to it keeps a source from nulling itself
    //! where its signature v is a little off, and leaves stronger signals to be nulled. Returns
    //! whether enough bins gain for it to be worth the time. Unless the source is the `weakest`, a
    //! bin must gain more than chance could, since only the window's weights null the weaker ones.
    bool null_in_bins(const cvector& fixed, bool weakest, sample_matrix& weights);

    //! Writes the stretch as [channels, bins] weights give it.
    void synthesise(const sample_matrix& weights, sample* out);

private:
    //! Over the whole band, a source's signature is known only up to the interferer's echoes, which
    //! are nulled. Its own is the one that lies in every bin's signal subspace, and keeps the scale
    //! and phase that the window's weights w give it:
    //!
    //!     v = (sum over the bins of P^3 R^-1 + c P^2 / n)^-1 w,   scaled so that w^H v = 1
    //!
    //! Of the signatures that fit equally well, the term in c takes the shortest.
    cvector signature_behind(const cvector& fixed, const std::vector<cmatrix>& inverses,
                             const rvector& powers) const;

    //! With the channels that `fixed` leaves out as noise of their own.
    void covariance_for(const cvector& fixed, int bin, cmatrix& lower) const;

    spectrum_block d_block;
    synthesis_bank d_synthesis;
    aligned_samples d_hop;
    std::vector<cmatrix> d_covariances; //!< lower triangles, one for each bin
    std::vector<cmatrix> d_inverses;
    int d_count = 0;
    std::int64_t d_learnt_until = -1;
    double d_snapshots = 0; //!< independent ones, in each bin's covariance
};

} // namespace gr::subspace
