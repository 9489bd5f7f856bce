// SPDX-License-Identifier: GPL-3.0-or-later
#include "programme.h"

#include "array/fourier.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gr::subspace::simulation {

namespace {

// Land-mobile signals are described in hertz for this channel, and scale with `bandwidth`.
constexpr double channel_hz = 12500;

//! Rises from 0 to 1 as x does, with no corner.
double smooth_step(double x) { return 0.5 - 0.5 * std::cos(pi * std::clamp(x, 0.0, 1.0)); }

//! Syllables and pauses, within ±1: the harmonics of a pitch, shaped by three formants.
class speech
{
public:
    speech(double seconds_per_sample, const random_source& random)
        : d_step(seconds_per_sample), d_random(random), d_pitch_hz(d_random.uniform(100, 200))
    {
    }

    double operator()()
    {
        if (d_time >= d_length)
            begin_syllable();
        const double progress = d_time / d_length;
        d_time += d_step;
        d_phase += 2 * pi * d_step * d_pitch_hz * (1 + d_glide * (progress - 0.5));
        const cdouble turn = std::polar(1.0, d_phase);
        cdouble sum = 0;
        for (const cdouble harmonic : d_harmonics) // the highest first
            sum = (sum + harmonic) * turn;
        return std::tanh(sum.real() * std::sin(pi * progress));
    }

private:
    void begin_syllable()
    {
        constexpr double share_of_pauses = 0.25;
        constexpr double formant_width_hz = 120;
        d_time = d_phase = 0;
        d_length = d_random.uniform(0.12, 0.3);
        d_glide = d_random.uniform(-0.2, 0.2);
        d_harmonics.clear();
        if (d_random.uniform() < share_of_pauses)
            return;
        const std::array formants{ d_random.uniform(350, 800), d_random.uniform(900, 2000),
                                   d_random.uniform(2200, 2800) };
        double power = 0;
        for (auto k = static_cast<int>(2900 / d_pitch_hz); k > 0; --k) {
            double size = 0;
            for (const double formant : formants)
                size += 1 / (1 + std::pow((k * d_pitch_hz - formant) / formant_width_hz, 2));
            d_harmonics.push_back(size * d_random.phasor());
            power += size * size;
        }
        for (cdouble& harmonic : d_harmonics)
            harmonic /= std::sqrt(power);
    }

    double d_step;
    random_source d_random;
    double d_pitch_hz;
    double d_time = 0;
    double d_length = 0;
    double d_glide = 0;
    double d_phase = 0;
    std::vector<cdouble> d_harmonics;
};

//! Steps from one level of `draw` to the next, `rate` times a sample; `edge` is a step's share.
template <class Draw>
auto keyed(double rate, double edge, Draw draw)
{
    return [=, before = 0.0, level = 0.0, progress = 1.0]() mutable {
        for (progress += rate; progress >= 1; progress -= 1)
            before = std::exchange(level, draw());
        return before + (level - before) * smooth_step(progress / edge);
    };
}

//! `frequency` gives cycles a sample.
template <class Frequency>
programme frequency_modulated(Frequency frequency)
{
    return [=, cycles = 0.0]() mutable {
        cycles += frequency();
        cycles -= std::rint(cycles);
        return std::polar(1.F, static_cast<float>(2 * pi * cycles));
    };
}

//! Each bit is on-off or off-on, as key fobs and aircraft transponders send it.
programme manchester(double chip_rate, double edge, random_source random)
{
    auto level = keyed(chip_rate, edge, [=, on = false, second = true]() mutable {
        second = !second;
        on = second ? !on : (random.bits() & 1) != 0;
        return on ? 1.0 : 0.0;
    });
    // Three chips in four begin with an edge, which lacks an eighth of full power while it lasts.
    const double size = 1 / std::sqrt(0.5 - 0.75 * edge / 8);
    return [=]() mutable { return sample(static_cast<float>(size * level())); };
}

//! QPSK on at least 128 carriers, with a cyclic prefix whose first half fades the last symbol out.
class multicarrier
{
public:
    multicarrier(double bandwidth, const random_source& random) : d_random(random)
    {
        while (d_size * bandwidth < 128)
            d_size *= 2;
        d_carriers = static_cast<int>(std::lround(d_size * bandwidth));
        d_symbol.resize(d_size);
    }

    sample operator()()
    {
        const int prefix = d_size / 8;
        if (d_place == 0) {
            aligned_samples spectrum(d_size);
            for (int k = 0; k < d_carriers; ++k)
                spectrum[(k - d_carriers / 2 + d_size) % d_size] =
                    d_random.qpsk_symbol() / std::sqrt(static_cast<float>(d_carriers));
            std::swap(d_symbol, d_last);
            fourier_transform(spectrum, d_symbol);
        }
        const auto share = static_cast<float>(smooth_step(2.0 * d_place / prefix));
        const sample value = share * d_symbol[(d_place + d_size - prefix) % d_size] +
                             (1 - share) * d_last[d_place % d_size];
        d_place = (d_place + 1) % (d_size + prefix);
        return value;
    }

private:
    random_source d_random;
    int d_size = 128;
    int d_carriers;
    int d_place = 0;
    aligned_samples d_symbol;
    aligned_samples d_last;
};

programme chirps(double bandwidth, double sweep, random_source random)
{
    constexpr double chips_per_symbol = 512; // LoRa's spreading factor 9
    const double rate = sweep > 0 ? 1 / sweep : bandwidth / chips_per_symbol;
    return frequency_modulated([=, progress = 0.0, shift = 0.0]() mutable {
        if ((progress += rate) >= 1) {
            progress -= 1;
            shift = sweep > 0 ? 0 : random.uniform();
        }
        return bandwidth * (std::fmod(progress + shift, 1.0) - 0.5);
    });
}

} // namespace

programme make_programme(modulation kind, double bandwidth, double sweep,
                         const random_source& source)
{
    const double hertz = bandwidth / channel_hz; // in cycles a sample, or seconds a sample
    random_source random = source;
    switch (kind) {
    case modulation::voice: // 2.5 kHz of deviation, with a squelch tone of 88.5 Hz
        return frequency_modulated([=, talk = speech(hertz, random), t = 0.0]() mutable {
            return hertz * (2200 * talk() + 300 * std::sin(2 * pi * 88.5 * (t += hertz)));
        });
    case modulation::am: // the sidebands reach 3 kHz from the carrier, and fill the bandwidth
        return [talk = speech(bandwidth / 6000, random)]() mutable {
            return sample(static_cast<float>(0.96 * (1 + 0.8 * talk())));
        };
    case modulation::fsk: // DMR's four levels, at 4800 baud
        return frequency_modulated(keyed(4800 * hertz, 1, [=]() mutable {
            return 1296 * hertz * (static_cast<double>(random.bits() % 4) - 1.5);
        }));
    case modulation::ook:
        return manchester(0.7 * bandwidth, 1, random);
    case modulation::pulse:
        return manchester(bandwidth / 1.2, 0.25, random);
    case modulation::chirp:
        return chirps(bandwidth, sweep, random);
    default:
        return multicarrier(bandwidth, random);
    }
}

} // namespace gr::subspace::simulation
