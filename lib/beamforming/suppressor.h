// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectrum_block.h"

#include <optional>

namespace gr::subspace {

//! Power inversion in each bin of the filter bank: w = R^-1 e / (e^H R^-1 e), where e picks the
//! reference antenna. R comes from the very spectra that w is applied to, so a jammer is nulled
//! from its first sample. The output does not depend on how the input is cut.
class suppressor
{
public:
    using handler = std::function<void(const sample*, std::int64_t count)>;

    //! The settings are those of `suppress_samples`.
    suppressor(int channels, int bins, std::optional<int> reference);

    void push(const sample* const* in, std::size_t count, const handler& take);

    //! Gives the rest: as many samples in all as came in.
    void finish(const handler& take);

private:
    void run_block(int spectra, const handler& take);
    void choose_reference();
    void find_weights();
    void synthesise(const sample* spectrum, const handler& take);

    int d_spectra; //!< in a block
    std::optional<int> d_given_reference;
    int d_reference = 0;
    spectrum_block d_block;
    sample_queue d_input;
    synthesis_bank d_synthesis;
    std::int64_t d_next = analysis_bank::first_spectrum;
    std::int64_t d_output_at;
    std::int64_t d_length = std::numeric_limits<std::int64_t>::max();
    sample_matrix d_weights; //!< [channels, bins]
    aligned_samples d_hop;
};

} // namespace gr::subspace
