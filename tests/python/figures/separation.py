# SPDX-License-Identifier: GPL-3.0-or-later
"""Waveforms on an array that nobody has calibrated, through the Recovery block."""
import numpy as np
from scipy import signal

from .jammed import gaussian
from .tables import scaled, table
from .trust import ARRAYS, random_phases, spread_azimuths, through_recovery

SAMPLES = 5120
LEVELS = np.array([-3, -1, 1, 3])


def keyed(random, points, oversampling):
    symbols = random.choice(points, SAMPLES // oversampling + 40)
    return signal.resample_poly(symbols, oversampling, 1)[20:20 + SAMPLES]


def noise_like(random, width):
    spectrum = gaussian(random, SAMPLES) * (abs(np.fft.fftfreq(SAMPLES)) < width / 2)
    return np.fft.ifft(spectrum)


def frequency_modulated(random, deviation):
    voice = noise_like(random, deviation).real
    return np.exp(2j * np.pi * np.cumsum(deviation * voice / voice.std()))


WAVEFORMS = {
    "QPSK": lambda random: keyed(random, 1j ** np.arange(4), 2),
    "BPSK": lambda random: keyed(random, [-1 + 0j, 1], 4),
    "16-QAM": lambda random: keyed(random, np.add.outer(LEVELS, 1j * LEVELS).flat, 2),
    "FM": lambda random: frequency_modulated(random, 0.03),
    "narrow FM": lambda random: frequency_modulated(random, 0.004),
    "wide noise": lambda random: noise_like(random, 0.9),
    "narrow noise": lambda random: noise_like(random, 0.2),
}
MIXTURES = [("QPSK", "QPSK"), ("FM", "FM"), ("narrow FM", "narrow FM"), ("16-QAM", "16-QAM"),
            ("FM", "BPSK", "QPSK"), ("wide noise", "narrow noise"),
            ("wide noise", "narrow noise", "narrow noise")]


def losses_db(names, random, route=through_recovery, offsets=0.1, levels=(10, 20)):
    """By how much each waveform's SINR falls short of the best that any weights reach."""
    array, reach = ARRAYS["circle of 5"]
    azimuths = random.permutation(spread_azimuths(random, len(names), reach))
    signatures = random_phases(random, array, np.transpose([array.steering(a) for a in azimuths]))
    signatures *= 10 ** (random.uniform(*levels, len(names)) / 20)
    sent = np.array([WAVEFORMS[name](random) for name in names])
    centres = 0.125 + random.uniform(-offsets, offsets, len(names))
    sent *= np.exp(2j * np.pi * np.outer(centres, np.arange(SAMPLES)))
    sent /= sent.std(axis=1, keepdims=True)
    (result,) = route(signatures @ sent + gaussian(random, 5, SAMPLES), array)
    losses = []
    for k, wanted in enumerate(signatures.T):
        others = np.delete(signatures, k, axis=1)
        rest = others @ others.conj().T + np.eye(5)
        reached = max((abs(np.vdot(w, wanted)) ** 2 / np.vdot(w, rest @ w).real
                       for w in result.weights.T), default=1e-3)
        losses.append(10 * np.log10(np.vdot(wanted, np.linalg.solve(rest, wanted)).real / reached))
    return losses


def loss_percentiles(names, trials, **settings):
    """The median and the 90th percentile."""
    return np.percentile([losses_db(names, np.random.default_rng(seed), **settings)
                          for seed in range(trials)], [50, 90])


def separation_table(trials):
    def cell(names, offsets):
        median, worst_tenth = loss_percentiles(names, scaled(200, trials), offsets=offsets)
        return f"{median:.1f}, {worst_tenth:.1f}"

    return table(["waveforms", "centres within ±0.1 of the rate", "one centre"], (
        [" + ".join(names), cell(names, 0.1), cell(names, 0)] for names in MIXTURES))
