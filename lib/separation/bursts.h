// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"
#include "waveforms/signal_subspace.h"

#include <optional>

namespace gr::subspace {

//! Keeps a window's bursts out of the signatures of emitters that are on all through it.
//!
//! Those come from the frames without a burst, where nothing else can leak into them, and where
//! they are the same as in earlier windows. The bursts then only have to be nulled.
class burst_remover
{
public:
    //! The model of those frames, or `whole` itself if they do not stand for it.
    const noise_model& without_bursts(const noise_model& whole);

    //! For the `emitters` of such a model: makes their weights null the bursts of `whole`, which
    //! it appends, unlisted.
    void null_bursts(const noise_model& whole, std::vector<resolved_emitter>& emitters);

private:
    const noise_model& find_bursts(const noise_model& whole);

    std::optional<noise_model> d_steady, d_bursts;
    subspace_splitter d_splitter;
    cmatrix d_excess, d_blocking, d_columns, d_factor, d_root, d_whitened;
};

} // namespace gr::subspace
