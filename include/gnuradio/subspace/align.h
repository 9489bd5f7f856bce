// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/failure_record.h>

#include <optional>

namespace gr::subspace {

//! Applies and measures the calibration, and puts slipped channels back in step.
//!
//! Each input has an output of the same length, with the same tags at the same offsets; where a
//! shifted channel has no sample, at either end, it gives zeros. Output 0 also gets the tags
//! `channel_delays` and `calibration_stale` whenever those change.
//!
//! A message on the port "calibrate", or a tag `calibrate` on input 0, measures a calibration from
//! the samples that follow and applies it from their end. The value false is ignored, and a
//! dictionary with `azimuth_deg` and `elevation_deg` moves the pilot. The port "calibration" gives
//! the result as a dictionary laid out like the file, or one with the key `error`, in which case
//! the old calibration stays.
class align : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<align>;

    static sptr make(int channels, const calibration& known = {}, bool realign = true);

    //! As a message on "calibrate".
    virtual void calibrate() = 0;

    //! The calibration signal arrives over the air from this direction, not through a splitter.
    virtual void set_pilot(const antenna_array& array, double azimuth_deg,
                           double elevation_deg = 0) = 0;
    virtual void set_calibration_samples(int samples) = 0;

    //! Where each new calibration is saved; empty for nowhere. Throws if the file exists now,
    //! unless `overwrite` is set.
    virtual void set_output_file(const std::string& path, bool overwrite = false) = 0;

    //! Takes a calibration, or with an empty one drops the present one. Its delays follow
    //! `rx_rate`.
    virtual void set_calibration(const calibration& known) = 0;
    void set_calibration_file(const std::string& path) { set_calibration(path); }

    //! A delay that a wave takes to cross the array is then no slip. Tags give what is unknown.
    virtual void set_station(const std::optional<antenna_array>& array,
                             double sample_rate = unknown, double frequency_hz = unknown) = 0;

    //! For a radio that does not tag its retunes: tags output 0 with `rx_freq`, and a change makes
    //! the calibration stale.
    virtual void set_frequency(double frequency_hz) = 0;

    virtual std::optional<calibration> current_calibration() const = 0;

    //! The slips being undone, on top of the calibration's delays.
    virtual std::vector<int> delays() const = 0;
};

} // namespace gr::subspace
