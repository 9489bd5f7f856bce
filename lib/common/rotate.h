// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/blocks/rotator.h>
#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! out[t] = in[t] exp(j 2 pi (cycles + frequency t)), by VOLK. Its single precision gathers 1e-7
//! radians a sample, so a stream keeps `cycles` itself and comes here a block at a time.
inline void rotate(const sample* in, double frequency, double cycles, sample* out, int count)
{
    gr::blocks::rotator turn;
    turn.set_phase(sample(std::polar(1.0, 2 * pi * std::remainder(cycles, 1))));
    turn.set_phase_incr(sample(std::polar(1.0, 2 * pi * frequency)));
    turn.rotateN(out, in, count);
}

} // namespace gr::subspace
