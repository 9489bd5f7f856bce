// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

//! Keys of the stream tags that the blocks read and write. Sample streams carry them on channel 0
//! at least.
namespace gr::subspace::tags {

inline const pmt::pmt_t rx_time = pmt::intern("rx_time"); //!< (uint64 seconds, double fraction)
inline const pmt::pmt_t rx_rate = pmt::intern("rx_rate"); //!< double
inline const pmt::pmt_t rx_freq = pmt::intern("rx_freq"); //!< double
//! double: by how many hertz Tune has moved the stream's centre from the radio's.
inline const pmt::pmt_t tuned_offset = pmt::intern("tuned_offset");
//! Samples were lost just before this one, and no `rx_time` says so. The value is the reason.
inline const pmt::pmt_t gap = pmt::intern("gap");
//! s32 vector: the slip that Align undoes on each channel from here on.
inline const pmt::pmt_t channel_delays = pmt::intern("channel_delays");
//! bool: whether the calibration that Align applies was made at another frequency.
inline const pmt::pmt_t calibration_stale = pmt::intern("calibration_stale");
//! bool: whether the channels' phases are calibrated, by Align or by the radio itself.
inline const pmt::pmt_t calibrated = pmt::intern("calibrated");
//! Integer: bit i is set while the converter of channel i is overdriven.
inline const pmt::pmt_t overload = pmt::intern("overload");
//! bool: the samples from here on hold interference and noise alone.
inline const pmt::pmt_t train = pmt::intern("train");
//! bool: the samples from here on hold receiver noise alone.
inline const pmt::pmt_t quiet = pmt::intern("quiet");
inline const pmt::pmt_t burst_start = pmt::intern("burst_start");
inline const pmt::pmt_t burst_stop = pmt::intern("burst_stop");

} // namespace gr::subspace::tags
