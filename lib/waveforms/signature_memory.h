// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/measured_window.h"
#include "signal_subspace.h"
#include "waveform_separator.h"

#include <gnuradio/subspace/sensing/pooled_statistics.h>

#include <optional>

namespace gr::subspace {

//! The signatures that one band's waveforms have shown lately. An emitter that stays, or returns,
//! keeps its own, so the waveforms are looked at only when those do not explain a window.
class signature_memory
{
public:
    //! Fills the `separated` fields of a window's `statistics`, for `count` emitters. Only the
    //! `steady` frames are looked at, since each new burst would start a new separation.
    void update(const measured_window& window, const std::vector<int>& steady, int count,
                std::vector<frame_statistics>& statistics);

private:
    struct known_signature {
        cvector response; //!< times its amplitude
        double doubt;
        std::uint64_t window; //!< in which it was found
    };

    int recall(noise_model& model);
    void separate(const measured_window& window, const std::vector<int>& steady,
                  noise_model& model);

    std::vector<known_signature> d_known; //!< the newest last
    std::vector<const known_signature*> d_chosen;
    std::uint64_t d_window = 0;
    std::optional<noise_model> d_model;
    std::optional<pooled_statistics> d_pool;
    subspace_splitter d_splitter;
    cmatrix d_columns;
    cvector d_rest;
};

} // namespace gr::subspace
