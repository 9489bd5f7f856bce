// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/require.h"

#include <gnuradio/subspace/items.h>
#include <gnuradio/subspace/sensing/settings.h>

#include <functional>
#include <map>

namespace gr::subspace {

//! A state for each band that the items name, made when its first item comes.
template <class State>
class per_band
{
public:
    explicit per_band(std::function<State()> make) : d_make(std::move(make)) {}

    State& operator[](const extent& span)
    {
        auto found = d_states.find(span.band);
        if (found == d_states.end())
            found = d_states.emplace(require_range("band", span.band, 0, max_bands - 1), d_make())
                        .first;
        return found->second;
    }

    void clear() { d_states.clear(); }
    auto begin() { return d_states.begin(); }
    auto end() { return d_states.end(); }

private:
    std::function<State()> d_make;
    std::map<int, State> d_states;
};

} // namespace gr::subspace
