// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "description.h"
#include "following.h"
#include "noise_floor.h"

#include <gnuradio/subspace/survey/transmission.h>

#include <optional>

namespace gr::subspace::tiles {

//! out[t] = in[t] exp(j 2 pi cycles_per_sample (first + t)). The two may be the same.
void shift_frequency(const sample* in, sample* out, std::size_t count, double cycles_per_sample,
                     std::uint64_t first);

//! One track's waveform: its beam in each bin, through a small inverse filter bank.
class waveform_maker
{
public:
    //! The waveform begins at this sample of the stretch, a multiple of half a hop.
    waveform_maker(const grid& plane, std::int64_t first_sample);

    //! Adds the track's rows up to `end`. Those that are not `stored` any more count as silence.
    void add(air& heard, const noise_floor& noise, const track& known, row end, period stored);

    //! What is ready of the first `samples` of the stretch's. The first piece waits for a second of
    //! signal, which settles its frequency and rate.
    std::optional<waveform_piece> take(double middle_bin, std::uint64_t samples, bool last);

private:
    struct beam_rows {
        box area;
        sample_matrix cells; //!< [rows, bins]
    };

    bool update_reference(const track& known, bool fading);
    void choose_format(double middle_bin);
    void synthesise(const sample* spectrum);

    grid d_grid;
    std::int64_t d_first_sample;
    row d_next_row;
    int d_scale_bin = -1; //!< whose noise turns whitened cells back into the antennas' units
    cvector d_reference;
    std::vector<beam_rows> d_waiting;
    std::optional<synthesis_bank> d_bank;
    int d_centre_bin = 0;
    double d_middle_bin = 0;
    std::int64_t d_to_drop = 0; //!< of the bank's output, which begins early
    std::vector<sample> d_ready;
    std::uint64_t d_given = 0;
};

} // namespace gr::subspace::tiles
