# SPDX-License-Identifier: GPL-3.0-or-later
"""Strong signals on tuners with ripple, whose ghosts and echoes fill most of the array."""
import numpy as np
import pytest
from gnuradio import subspace
from gnuradio.subspace import Array

from figures.listening import jammed as simulated, sinr_db, waveforms
from signals import band, delayed, noise

CIRCLE = Array.uca(5, 0.36)


def receiver(random, channels, samples):
    """Adds noise, and then 0.3 dB of ripple that differs from channel to channel."""
    turns = random.uniform(1, 3, (channels, 1)) * np.fft.fftfreq(samples)
    ripple = 1 + 0.035 * np.cos(2 * np.pi * (turns + random.random((channels, 1))))
    return lambda x: np.fft.ifft(ripple * np.fft.fft(x + noise(random, *x.shape))).astype("F")


def jammed(seed, echoes, samples=20480):
    """The antennas with the wanted signal and without it, and that signal."""
    random = np.random.default_rng(seed)
    tuners = receiver(random, 5, samples)
    azimuths = random.permutation(90 * np.arange(4) + random.uniform(-180, -90))
    delays = random.uniform(0.5, 5, echoes)

    def jammer():
        sent = 40 * noise(random, samples)
        copies = [sent] + [delayed(sent, delay) / (2 + k) for k, delay in enumerate(delays)]
        return sum(map(np.outer, map(CIRCLE.steering, azimuths), copies))

    wanted = band(random, samples, 0.2, 0.04)
    x = jammer() + np.outer(3 * CIRCLE.steering(azimuths[-1]), wanted)
    return tuners(x), tuners(jammer()), wanted


def shortfall_db(x, wanted, **settings):
    """Of the best port, against the best fixed weights."""
    best = np.linalg.lstsq(x.T.astype(complex), wanted, rcond=None)[0] @ x
    ports = waveforms(x, CIRCLE, **settings)
    return sinr_db(best, wanted) - max((sinr_db(port, wanted) for port in ports), default=-90)


@pytest.mark.parametrize("echoes", [1, 2])
def test_the_wanted_signal_comes_out_without_training(echoes):
    scenes = [jammed(seed, echoes) for seed in range(12)]
    assert sum(shortfall_db(x, wanted) < 1.5 for x, _, wanted in scenes) >= 11


@pytest.mark.parametrize("seed", [3, 11, 18, 22])
def test_a_source_nearly_among_the_echoes_gains_from_weights_for_each_bin(seed):
    assert simulated(seed, 2) > 4


def test_the_weights_of_a_window_null_a_close_echo():
    for x, _, wanted in (jammed(seed, 1, 5120) for seed in range(12)):
        best = np.linalg.lstsq(x.T.astype(complex), wanted, rcond=None)[0] @ x
        weights = subspace.find_sources(x, CIRCLE).weights[:, -1]
        assert sinr_db(weights.conj() @ x, wanted) > sinr_db(best, wanted) - 1.5


@pytest.mark.parametrize("echoes", [0, 1, 2])
def test_training_never_loses_the_wanted_signal(echoes):
    for x, training, wanted in (jammed(seed, echoes) for seed in range(12)):
        assert shortfall_db(x, wanted, training=training) < 1.5


@pytest.mark.parametrize("echoes", [1, 2])
def test_a_jammer_with_close_echoes_is_one_source(echoes):
    counts = [subspace.sense(jammed(seed, echoes)[1])[-1].count for seed in range(30)]
    assert counts.count(1) >= 29


def test_narrow_emitters_on_different_frequencies_are_not_each_others_echoes():
    line, right = Array.ula(8), 0
    for random in map(np.random.default_rng, range(40)):
        sent = [10 ** (random.uniform(0, 35) / 20)
                * band(random, 8192, 10 ** random.uniform(-2, -0.5), random.uniform(-0.3, 0.3))
                for _ in range(5)]
        x = sum(map(np.outer, map(line.steering, (-55, -25, 0, 25, 55)), sent))
        right += subspace.sense(receiver(random, 8, 8192)(x))[0].count == 5
    assert right >= 38  # the rest is a weak emitter beside ghosts as strong


def test_a_narrow_emitter_beside_a_wide_one_keeps_its_late_echo():
    for random in map(np.random.default_rng, range(10)):
        narrow, wide = 10 * band(random, 15360, 0.02, 0.1), 10 * band(random, 15360, 0.5)
        sent = narrow, 0.4 * delayed(narrow, random.uniform(300, 1500)), wide
        x = sum(map(np.outer, map(CIRCLE.steering, (20, 140, -100)), sent))
        assert subspace.sense(x + noise(random, 5, 15360))[-1].count == 2
