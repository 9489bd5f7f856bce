// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <vector>

namespace gr::subspace {

//! A cheap look at whether each channel correlates with the next one at their present delays.
struct step_check {
    static constexpr int samples = 512;

    explicit step_check(int channels);

    void measure(const sample* const* channels, int length, const std::vector<int>& delays);

    //! Whether the links differ from another check's by more than chance, or the power rose.
    bool differs_from(const step_check& earlier) const;

    //! Whether a slip could explain that difference, and not just an emitter's start or end.
    bool may_have_slipped_since(const step_check& earlier) const;

    bool any_coherent() const;

    std::vector<float> power;     //!< without DC
    std::vector<float> coherence; //!< link c joins channel c and the next, in a ring
    std::vector<bool> sharp;      //!< the link is strong and clearly weaker one sample off
};

} // namespace gr::subspace
