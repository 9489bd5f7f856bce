// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_search.h"

namespace gr::subspace {

//! Lists the echoes that the receiver's model has folded into their sources as paths of those.
class echo_paths
{
public:
    //! `result` has its sources and their signatures.
    void add(const noise_model& model, manifold& array, recovery_result& result);

private:
    struct known_echo {
        cvector response;
        std::optional<unit_vector> direction; //!< none for a copy that the receiver made
    };

    const known_echo& locate(matrix_in echo, matrix_in parent, manifold& array);

    std::vector<known_echo> d_known; //!< a scene's echoes stay as they are until it is fitted anew
    path_fit d_fit;
    path_search d_search;
    bearing d_found;
};

} // namespace gr::subspace
