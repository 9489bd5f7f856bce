// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "array/fourier.h"

#include <cstdint>
#include <functional>
#include <vector>

//! \file
//! A twice oversampled filter bank of N bins, and its inverse. A spectrum is taken every
//! H = N / 2 samples. Spectrum m is centred on sample m H, and bin b on (b - N / 2) / N cycles a
//! sample, so the bins ascend in frequency:
//!
//!     X[m, b] = sum over -N <= t < N of x[m H + t] w[t] exp(-j 2 pi (b - N / 2) t / N)
//!
//! w is a Kaiser window of unit energy, so white noise has the same power in a bin as in a sample.
//! It is as compact in time as in frequency: a neighbouring bin or spectrum is 13 dB down, and
//! whatever lies two or more bins or hops away is 85 dB down. Two values hold about one
//! independent snapshot. Samples before the first and after the last count as zero.

namespace gr::subspace {

//! One spectrum of one channel. It keeps no state, so threads may share it.
class bin_transform
{
public:
    //! `bins` is a power of two from 8 to 2^20.
    explicit bin_transform(int bins);

    int bins() const { return d_bins; }
    int hop() const { return d_bins / 2; }
    int span() const { return 2 * d_bins; }

    //! `in` holds `span` samples, with the spectrum's centre at in[bins]. `work` and `out` have
    //! room for `bins`, and are aligned as `aligned_samples` are.
    void operator()(const sample* in, sample* work, sample* out) const;

private:
    int d_bins;
    fourier_plan d_plan;
    const float* d_taps;
};

//! Turns the streams of all channels into spectra, however they are cut.
class analysis_bank
{
public:
    //! The first spectrum that sample 0 reaches. Those before number 2 see the stream begin, which
    //! splashes a strong signal over all bins; so do the ones that `finish` gives.
    static constexpr int first_spectrum = -1;

    //! [channels, bins], valid during the call.
    using spectrum_handler = std::function<void(const sample_view&)>;

    analysis_bank(int channels, int bins);

    int bins() const { return d_transform.bins(); }
    int hop() const { return d_transform.hop(); }

    //! Hands on spectrum m as soon as sample m H + N - 1 has come.
    void push(const sample* const* channels, std::size_t count, const spectrum_handler& handler);

    //! Hands on the spectra that the last samples reach, and starts afresh.
    void finish(const spectrum_handler& handler);

private:
    void restart();
    void hand_on(const spectrum_handler& handler);

    bin_transform d_transform;
    sample_matrix d_history; //!< [channels, some spans]
    int d_first = 0;         //!< where the next spectrum's span begins in the history
    int d_held = 0;
    aligned_samples d_work;
    aligned_samples d_spectra; //!< [channels, bins]
};

//! Turns one channel's spectra back into samples, exactly if they were left as they are.
//!
//! It also tunes and decimates. Give a bank of M bins the M bins around bin c of a bank of N, each
//! times sqrt(M / N) (-1)^(m (c - N / 2)), and it returns that band at M / N of the rate.
class synthesis_bank
{
public:
    //! The call that takes spectrum m returns the samples from (m - delay_hops) H on. So after an
    //! analysis bank, drop the first `delay_hops + 1` hops, and end with `delay_hops` empty
    //! spectra.
    static constexpr int delay_hops = 4;

    explicit synthesis_bank(int bins);

    int bins() const { return d_bins; }
    int hop() const { return d_bins / 2; }

    //! Takes `bins` values, or nullptr for an empty spectrum, and writes `hop` samples.
    void push(const sample* spectrum, sample* out);

    void restart();

private:
    int d_bins;
    fourier_plan d_plan;
    const float* d_taps;
    aligned_samples d_spectrum;
    aligned_samples d_period;
    aligned_samples d_sums; //!< a ring of 2 `delay_hops` hops
    int d_oldest = 0;
};

} // namespace gr::subspace
