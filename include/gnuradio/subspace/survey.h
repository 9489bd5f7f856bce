// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/field/station.h>
#include <gnuradio/subspace/survey/surveyor.h>

namespace gr::subspace {

struct survey_block_settings : survey_settings {
    subspace::calibration calibration; //!< as for Align
    bool realign = true;
    //! With `waveforms`, each is also written as PREFIX-ID.sigmf-meta and -data, if this is given.
    std::string waveform_prefix;
    bool overwrite = false;
    bool keep_picture = false;
};

//! A whole run at a glance, in bounded memory.
struct survey_picture {
    band_powers spectrogram; //!< of the first tuning; its columns grow longer as the run does
    std::vector<transmission> transmissions; //!< the first 20000 that closed
};

//! Lists every transmission in the band. It takes a stream for each antenna, and aligns them.
//!
//! Output 0 may be left open, and has an item for each closed transmission. The message ports are:
//! - "transmissions": a dictionary when one is announced, twice a second while it lasts, and when
//!   it is closed. Its key `state` says which.
//! - "live": ten times a second of signal, the spectrum and all that was on the air in that time.
//! - "waveforms": PDUs, whose dictionary is the transmission's, with `waveform_rate`,
//!   `waveform_offset_hz`, `waveform_first` and `waveform_last`.
//! - "calibrate" and "calibration": as Align's.
//!
//! A gap, a retune or a new rate closes every transmission.
class survey : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<survey>;

    //! The array may be `unplaced`. The rate and the frequency may come from tags.
    static sptr make(const antenna_array& array, const survey_block_settings& settings);

    //! For a radio that does not tag its retunes.
    virtual void set_frequency(double frequency_hz) = 0;

    //! From now on output 0 also has each transmission that is on the air, once a second. Result
    //! Sink uses those for KrakenSDR's log, and for a station that moves.
    virtual void report_progress() = 0;

    //! For the waveforms' files.
    virtual void set_station(const station& from) = 0;

    //! Closes every transmission and ends the output, as the end of the input would. A flowgraph
    //! that is just stopped closes them too, but they no longer reach output 0.
    virtual void end() = 0;

    virtual std::vector<emitter_summary> emitters() const = 0;
    //! Those announced since the last call, or closed without that. The first 1000 wait.
    virtual std::vector<transmission> take_new() = 0;
    virtual std::vector<double> spurs_hz() const = 0;
    //! As the surveyor's.
    virtual calibration calibration_from_air(const antenna_array& array) const = 0;
    virtual std::uint64_t crowded_blocks() const = 0;
    virtual std::uint64_t samples() const = 0;
    virtual survey_picture picture() const = 0;
};

} // namespace gr::subspace
