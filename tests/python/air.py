# SPDX-License-Identifier: GPL-3.0-or-later
"""Scenes for the survey that owe nothing to the simulator. Each signal is made at a low rate, and
placed in the spectrum of the whole recording."""

import numpy as np
from gnuradio import subspace
from scipy import fft

from surveys import Sent


class Air:
    def __init__(self, seconds, rate=2.4e6, channels=5, seed=0):
        self.rate, self.samples = rate, round(seconds * rate)
        self.rng = np.random.default_rng(seed)
        radius = 0.36 * max(channels / 5, 0.7)
        self.array = subspace.Array.uca(channels, radius) if channels > 2 else \
            subspace.Array.ula(2, 0.5)
        self.spectra = np.zeros((channels, self.samples), np.complex64)
        self.sent = []
        self.clean = []  # each signal's spectrum, as a function of its bins

    def times(self, width):
        """Of a signal that is made `width` Hz wide."""
        count = min(2 * fft.next_fast_len(int(self.samples * width / self.rate / 2)), self.samples)
        return np.arange(count) * self.samples / count / self.rate

    def gaussian(self, *shape):
        return self.rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0] / 2**.5

    def noise(self, width):
        """Made twice as wide and filtered, so that keying it leaves skirts."""
        count = len(self.times(2 * width))
        passed = abs(fft.fftfreq(count, self.samples / count / self.rate)) <= width / 2
        return fft.ifft(self.gaussian(count) * passed) * count / passed.sum() ** 0.5

    def fm(self, deviation):
        """`deviation` is in Hz, at the `times` of any width."""
        return np.exp(2j * np.pi * np.cumsum(deviation) * self.samples / self.rate / len(deviation))

    def voice(self, deviation=2e3):
        t = self.times(20 * deviation)
        tones = self.rng.uniform(0.15, 1.2, (4, 1)) * deviation
        swell = np.cos(2 * np.pi * self.rng.uniform(1, 4, (4, 1)) * t + tones)
        return self.fm(deviation / 2 * (swell * np.sin(2 * np.pi * tones * t)).sum(0))

    def fsk(self, baud, shift):
        t = self.times(4 * (baud + shift))
        symbols = self.rng.choice([-shift, shift], int(t[-1] * baud) + 1)
        return self.fm(symbols[(t * baud).astype(int)])

    def add(self, waveform, offset, snr_db, azimuth, spans=((0, np.inf),), echoes=(), emitter=None):
        """Echoes are (azimuth, dB, seconds late, Doppler in Hz)."""
        count = len(waveform)
        seconds = self.samples / self.rate
        t = np.arange(count) * seconds / count
        power = np.cumsum(abs(fft.fftshift(fft.fft(waveform))) ** 2)
        width = max(np.ptp(np.searchsorted(power / power[-1], [0.005, 0.995])), 1) / seconds
        gate = sum((t >= start) & (t < end) for start, end in spans)
        gain = (10 ** (snr_db / 10) * width / self.rate) ** 0.5 * self.samples / count
        spectrum = (gain * fft.fftshift(fft.fft(waveform * gate))).astype(np.complex64)
        bins = np.arange(count) - count // 2
        for direction, level_db, delay, doppler in ((azimuth, 0, 0, 0), *echoes):
            path = spectrum * np.exp(-2j * np.pi * bins / seconds * delay) if delay else spectrum
            places = (bins + round((offset + doppler) * seconds)) % self.samples
            for row, gain in zip(self.spectra, self.array.steering(direction)):
                row[places] += np.complex64(gain * 10 ** (level_db / 20)) * path
        emitter = len(self.clean) if emitter is None else emitter
        self.clean.append((bins + round(offset * seconds), spectrum))
        self.sent += [
            Sent(emitter, start, min(end, seconds) - start, offset, width, snr_db, azimuth)
            for start, end in spans if start < seconds]
        return self

    def received(self):
        return fft.ifft(self.spectra) + self.gaussian(*self.spectra.shape)

    def sinr_db(self, index, found):
        """Of a waveform, against signal `index` as its offset, rate and first sample promise it."""
        bins, spectrum = self.clean[index]
        whole = np.zeros(self.samples, np.complex64)
        whole[bins % self.samples] = spectrum
        span = slice(found.sample_start, found.sample_start + found.sample_count,
                     round(self.rate / found.waveform_rate))
        truth = fft.ifft(whole)[span]
        truth *= np.exp(-2j * np.pi * found.offset_hz / found.waveform_rate * np.arange(len(truth)))
        y = found.waveform
        explained = abs(np.vdot(truth, y)) ** 2 / np.vdot(truth, truth).real / np.vdot(y, y).real
        return 10 * np.log10(explained / (1 - explained))


def busy(seed, rate=2.4e6, channels=5, seconds=0.5):
    """Ten transmitters at random levels and bearings. Under 2.4 MS/s the band shrinks with the
    rate, and time stretches by the square root."""
    scale = min(rate / 2.4e6, 1)
    slow = scale ** -0.5
    air = Air(seconds * slow, rate, channels, seed)
    uniform, width = air.rng.uniform, max(scale ** 0.7, (rate / 2.4e6) ** 0.7)
    bearings = air.rng.permutation(np.arange(-162, 180, 36) + uniform(-6, 6, 10))
    bearings = iter(bearings if channels > 2 else bearings / 3)

    def bursts(first, length, period):
        return [(start, start + length * slow)
                for start in np.arange(first, seconds - length, period) * slow]

    def add(waveform, place, snr_db, *spans):
        air.add(waveform, place * rate, snr_db, next(bearings), *spans)

    level = uniform(15, 45)
    add(air.voice(2e3 * width), 0.12, level, bursts(uniform(0, 0.1), 0.25, 9))
    add(air.voice(2e3 * width), 0.12, level - uniform(0, 15), bursts(uniform(0.12, 0.2), 0.28, 9))
    add(air.voice(2e3 * width), -0.17, uniform(0, 20))
    add(air.noise(8e3 * width), -0.08, uniform(5, 40), bursts(uniform(0, 0.03), 0.027, 0.06))
    add(air.noise(15e3 * width), 0.04, uniform(5, 40), bursts(uniform(0, 0.1), 0.02, 0.19))
    level = uniform(0, 25)
    add(air.noise(rate / 6), 0.3, level)
    add(air.voice(2e3 * width), 0.31, level + uniform(0, 20), bursts(uniform(0, 0.15), 0.3, 9))
    add(air.noise(rate / 20), -0.42, uniform(0, 30), bursts(uniform(0, 0.3), 0.15, 9))
    pulses = [(start, start + 120e-6 / scale) for start, _ in bursts(uniform(0, 0.1), 0.01, 0.17)]
    add(air.noise(0.98 * rate), 0, uniform(3, 30), pulses)
    level, bearing = uniform(5, 35), next(bearings)
    for k, channel in enumerate(air.rng.permutation(12)[:int(seconds / 0.05)]):
        air.add(air.noise(8e3 * width), -0.29 * rate + (channel - 6) * 12.5e3 * width, level,
                bearing, [(0.05 * k * slow, 0.05 * (k + 1) * slow)], emitter=9)
    return air
