// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <cmath>

namespace gr::subspace {

//! Allows for a radio that reports its frequency in single precision.
inline bool same_frequency(double a, double b) { return std::abs(a - b) <= 2e-7 * std::abs(a); }

//! A rate or frequency that both the user and the stream's tags may give.
//!
//! Stock filters pass on the radio's tags though they change the signal, so a setting wins over
//! tags that contradict it. If the first tag agrees with it, the tags are right, and are followed.
class setting_or_tag
{
public:
    explicit setting_or_tag(double setting = unknown) { set(setting); }

    double value() const { return d_value; }

    //! With `unknown`, the tags decide again. Returns whether a known value changed.
    bool set(double setting)
    {
        const bool changed = std::abs(setting - d_value) > 0;
        d_value = std::isnan(setting) ? d_tag : setting;
        d_role = std::isnan(setting) ? tag_role::followed : tag_role::untried;
        return changed;
    }

    //! Returns whether the radio changed, which it has also when the tag is overruled.
    bool tag(double value)
    {
        if (!std::isfinite(value))
            return false;
        const bool changed = std::abs(value - d_tag) > 0;
        d_tag = value;
        if (d_role == tag_role::untried)
            d_role = same_frequency(value, d_value) ? tag_role::followed : tag_role::overruled;
        else if (d_role == tag_role::followed && (changed || std::isnan(d_value)))
            d_value = value;
        return changed;
    }

private:
    enum class tag_role { untried, followed, overruled };

    double d_value = unknown;
    double d_tag = unknown;
    tag_role d_role = tag_role::followed;
};

} // namespace gr::subspace
