// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "cell_store.h"
#include "fine_spectrum.h"

#include <memory>

namespace gr::subspace::tiles {

//! A real signature varies within a bin and a block, by skew and echoes. So this share of a
//! signal's power may show in other dimensions, and nothing weaker is looked for under it.
constexpr float signature_tolerance = 3e-4F;

enum class role {
    transmission,
    skirt,   //!< of a stronger signal, or its key clicks
    image,   //!< of a stronger signal, mirrored by the receiver's IQ imbalance
    receiver //!< in one channel alone
};

//! Whether a signal is on, as two cumulative sums decide it row by row.
struct presence {
    bool on = true;
    bool over = false; //!< off for longer than a pause
    double doubt = 0;  //!< the log likelihood that has gathered against `on`
    row next = 0;      //!< to be looked at
    row end = 0;       //!< one past the last row that was surely on
    row rise = 0;      //!< while off: where it would have come back
};

//! What is known of a signal in one group of bins.
struct track_group {
    lane_vector signature;           //!< of length 1, whitened
    lanes certainty = lanes::Zero(); //!< 1 / the variance of an entry of `signature`
    lanes power = lanes::Zero();     //!< of late, over the whole array
    lanes peak = lanes::Zero();      //!< of a cell, of late
    lanes leak = lanes::Constant(signature_tolerance); //!< the tolerance in this block
    lanes energy = lanes::Zero();                      //!< the sum of the power over all its rows
};

//! Sums from which one signature for all of a track's tiles follows. With Z the nulls on the other
//! signals in a tile, v the signature there, and x = Z^H Z v:
struct signature_sums {
    cmatrix seen;    //!< of power x x^H
    cmatrix visible; //!< of power |Z v|^2 Z^H Z
    cmatrix assumed; //!< of power v v^H
    double snapshots = 0;
};

struct report_state;

//! A signal that is followed through the plane.
struct track {
    track(const box& area, const cvector& signature, double power);

    role kind = role::transmission;
    band reach;  //!< the bins in which it shows
    band core;   //!< those that hold nearly all of its power
    period rows; //!< from its first row to its last so far

    //! The shares of its first and last row that it does not fill, if it is a pulse.
    std::pair<double, double> margins;

    presence state;
    presence resumed;       //!< `state` before this block
    bool fresh = true;      //!< found in this block
    bool disturbed = false; //!< by a signal that was found after it was followed
    bool faint = false;     //!< found only by adding up blocks
    bool cut_short = false; //!< it began before the rows that could be looked at
    bool keyed = false;     //!< it began at once over a steady signal, as no echo of that does
    bool postponed = false; //!< to the next block, which looks for it afresh
    bool gone = false;      //!< has become part of another
    bool announced = false;
    bool reported = false; //!< as closed
    row fading_until = 0;  //!< till then, its signature is known to turn within a block
    row settled_from = 0;  //!< till then, its signature may be a mixture of two

    //! 1 / the variance of its signature along that of a signal that has always overlapped it.
    double separation = 0;
    bool heard_alone = false; //!< so that nothing is mixed into its signature

    //! How far its signature turned, as 1 - cos^2, between the halves of its first rows, and how
    //! much of that may be error.
    double turning = 0;
    double turning_error = 0;

    row measured_until = 0;
    double measured_rows = 0;
    signature_sums sums;
    fine_spectrum fine;
    std::shared_ptr<report_state> report;

    int channels() const { return static_cast<int>(d_groups[0].signature.size()); }
    track_group& group(int index) { return d_groups[index - d_first_group]; }
    const track_group& group(int index) const { return d_groups[index - d_first_group]; }
    //! In the nearest bin that it reaches.
    cvector signature_at(int bin) const;
    double power_at(int bin) const;

    double total_power(band bins) const;
    double total_power() const { return total_power(reach); }
    double level() const { return total_power(core) / core.size(); }
    int strongest_bin() const;
    //! The variance of the error in its signature, as a share of the signature's power.
    double signature_error() const;
    //! Whether it holds a steady carrier and nothing else.
    bool is_tone() const;
    //! Whether it is a pulse or a click, too short to show a steady spectrum.
    bool is_brief() const { return rows.size() <= 8; }

    //! New bins take the signature of the nearest old one.
    void set_reach(band bins);
    void set_signature(band bins, const cvector& signature);
    void forget_sums();
    void find_core();
    //! Gives up the outer bins in which nothing shows any more.
    void trim_reach();
    //! Takes over the bins of another track, where that is the stronger.
    void take_bins(const track& other);
    //! Follows a change of the whitener.
    void transform(const triangle_field& change);

    //! The places, in bins, under which these shares of a profile lie. Bin b runs from b to b + 1.
    std::pair<double, double> quantiles(lanes track_group::*profile, double low, double high,
                                        float floor = 0) const;

private:
    int d_first_group;
    std::vector<track_group> d_groups;
};

} // namespace gr::subspace::tiles
