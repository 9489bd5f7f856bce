// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "mixing.h"

namespace gr::subspace {

//! The emitters whose paths were searched for lately. One that stays, or returns, need only have
//! its paths refitted.
class emitter_memory
{
public:
    //! Starts a window. True if known emitters are all that Order Fit counted: then they are
    //! `emitters` and the columns of `mixed`, after the trained ones. Any others are bursts, and
    //! get no paths.
    bool recall(const noise_model& model, mixing& mixed, std::vector<resolved_emitter>& emitters);

    //! Whether recalled emitter j, refitted, is as its search left it but for a drift. If not, it
    //! is not recalled again.
    bool still_holds(int j, const bearing& way);

    //! Keeps a window's finished emitters, whose paths were `searched` for or else recalled.
    void remember(const std::vector<resolved_emitter>& emitters, int trained, bool searched);

    void forget() { d_known.clear(); }

private:
    struct known_emitter {
        cvector response; //!< times its amplitude
        bearing way;
        double mismatch; //!< this and the next are as the search found them
        double weakest_path;
        int age;
    };

    std::vector<known_emitter> d_known;
    std::vector<std::pair<double, int>> d_ranking;
    std::vector<int> d_chosen; //!< for each emitter, its place in d_known
    cmatrix d_columns;
    cvector d_column;
};

} // namespace gr::subspace
