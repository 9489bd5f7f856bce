# SPDX-License-Identifier: GPL-3.0-or-later
"""Noise is no source, one transmitter is one source, and a full array says so."""

import numpy as np
import pytest
from gnuradio import subspace

from figures.jammed import SCENARIOS, Trial, line_steering
from signals import band, delayed, noise

LENGTH = 4 * 5120


def circle(azimuth_deg, n=5, radius=0.4):
    around = np.radians(azimuth_deg) - 2 * np.pi * np.arange(n) / n
    return np.exp(2j * np.pi * radius * np.cos(around))[:, None]


def fm(rng, length, offset, deviation, audio):
    """All three are shares of the sample rate."""
    swing = np.sqrt(2) * deviation * band(rng, length, 2 * audio).real
    return np.exp(2j * np.pi * np.cumsum(offset + swing))


def counts(x, **settings):
    return [decision.count for decision in subspace.sense(x, **settings)]


def faults(decision):
    return {i: c.state for i, c in enumerate(decision.channels) if c.state != "ok"}


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.mark.parametrize("name", SCENARIOS)
def test_one_short_window_counts_weak_sources_under_jammers(rng, name):
    right = np.zeros(2)
    for _ in range(100):
        trial = Trial(SCENARIOS[name], rng)
        x, truth = trial.samples(), trial.signatures.shape[1] + trial.jammers.shape[1]
        right += [counts(x, frame_len=100 // frames, frames=frames) == [truth] for frames in (1, 4)]
    assert right.min() >= 96


@pytest.mark.parametrize("n, length", [(4, 8), (8, 8), (16, 8), (16, 16), (64, 20)])
def test_as_few_snapshots_as_channels_or_fewer(rng, n, length):
    for k in range(3):
        steering = 30 * line_steering(n, [-20, 30][:k])
        scenes = (noise(rng, n, length) + steering @ noise(rng, k, length) for _ in range(40))
        assert sum(counts(x) == [k] for x in scenes) >= 38


@pytest.mark.parametrize("length", [30, 500, LENGTH])
def test_a_quiet_channel_is_no_source_by_any_interface(rng, length):
    x = noise(rng, 4, length) * [[1], [0.1], [1], [1]]
    array = subspace.Array.ula(4)
    assert set(counts(x)) == {0}
    assert subspace.find_sources(x, array).count == 0
    assert subspace.find_sources_in_covariance(np.cov(x), length, array).count == 0


@pytest.mark.parametrize("sources", [0, 1])
@pytest.mark.parametrize("state", ["duplicate", "not_finite"])
def test_a_channel_that_is_wired_twice_or_nan_is_named(rng, state, sources):
    x = noise(rng, 5, LENGTH) + sources * 5 * circle(30) * noise(rng, LENGTH)
    x[3] = 1j * x[1] if state == "duplicate" else np.nan
    for decision in subspace.sense(x):
        assert (decision.count, faults(decision)) == (sources, {3: state})


def test_an_unplugged_antenna_stays_named_while_the_band_is_quiet_and_until_it_hears(rng):
    signal = 5 * circle(30) * noise(rng, LENGTH)
    signal[2, :3 * 5120] = signal[:, 5120:2 * 5120] = 0
    decisions = subspace.sense(noise(rng, 5, LENGTH) + signal)
    assert [d.count for d in decisions] == [1, 0, 1, 1]
    assert [faults(d) for d in decisions] == [{2: "deaf"}] * 3 + [{}]


def test_one_antenna_connected(rng):
    x = noise(rng, 4, 4096)
    x[1] += 100 * noise(rng, 4096)
    (decision,) = subspace.sense(x)
    assert decision.occupied and decision.full
    assert faults(decision) == dict.fromkeys([0, 2, 3], "deaf")


@pytest.mark.parametrize("jumped", [[3], [1, 2]])
def test_channels_out_of_step_beyond_reach_are_left_out(rng, jumped):
    x = noise(rng, 5, LENGTH) + 5 * circle(30) * band(rng, LENGTH, 0.5)
    x[jumped] = noise(rng, len(jumped), LENGTH) + 5 * circle(30)[jumped] * band(rng, LENGTH, 0.5)
    for decision in subspace.sense(x):
        assert (decision.count, faults(decision)) == (1, dict.fromkeys(jumped, "out_of_step"))


@pytest.mark.parametrize("n", [4, 5, 8])
@pytest.mark.parametrize("azimuths", [(-30, 30), (-10, 10), (-30, 0, 30), (-20, 0, 20)])
def test_equal_emitters_on_a_line_are_neither_a_fault_nor_the_sky(rng, n, azimuths):
    x = 5 * line_steering(n, azimuths) @ noise(rng, len(azimuths), 1024 * n)
    x += noise(rng, *x.shape)
    (decision,) = subspace.sense(x)
    assert (decision.count, faults(decision)) == (len(azimuths), {})


@pytest.mark.parametrize("radius", [0.1, 0.2, 0.3, 0.36])
@pytest.mark.parametrize("sky_db", [3, 20])
def test_sky_noise_is_no_source_and_hides_none(rng, radius, sky_db):
    places = radius * np.exp(2j * np.pi * np.arange(5) / 5)
    sky = 10 ** (sky_db / 10) * np.sinc(2 * abs(places - places[:, None]))
    x = np.linalg.cholesky(sky + np.eye(5)) @ noise(rng, 5, LENGTH)
    x[:, 10240:] += 2 * 10 ** (sky_db / 20) * circle(30, radius=radius) * noise(rng, 10240)
    assert counts(x) == [0, 0, 1, 1]
    if radius < 0.3:  # also when the emitter is there first
        assert counts(x[:, ::-1]) == [1, 1, 0, 0]


def test_clipping_is_found_after_the_phases_were_turned(rng):
    x = np.complex64(noise(rng, 5, LENGTH) + 30 * circle(30) * band(rng, LENGTH, 0.05, 0.1))
    turns = np.exp(2j * np.pi * rng.uniform(size=(5, 1)))
    for gain, state in (3.5, "clipping"), (1, "ok"):
        rounded = (gain * x).view(np.float32).round().clip(-127, 127).view(np.complex64)
        for decision in subspace.sense(turns * rounded):
            assert {channel.state for channel in decision.channels} == {state}
            assert ("overload" in decision.untrusted_reason) == (state == "clipping")


@pytest.mark.parametrize("n", [4, 8])
@pytest.mark.parametrize("width", [1, 0.1])
@pytest.mark.parametrize("delay", [0.7, 3, 10.5, 300, 4096])
def test_an_echo_is_a_path_of_its_source(rng, n, width, delay):
    length = 3 * 1024 * n
    sent = band(rng, length, width)
    other = 3 * line_steering(n, 55) * band(rng, length, width)
    for gain in 1, 0.3:
        paths = line_steering(n, [-30, 15]) @ [10 * sent, 10 * gain * delayed(sent, delay)]
        x = noise(rng, n, length) + paths
        # The first window holds little or nothing of what so late an echo copies.
        first = 1 if delay > 512 * n else 0
        assert set(counts(x, realign=False)[first:]) == {1}
        assert set(counts(x + other, realign=False)[first:]) == {2}


def test_a_moving_handheld_is_one_source_and_two_are_two(rng):
    rate, length = 48000, 10 * 5120
    shifts = 20 / rate * np.cos(rng.uniform(0, np.pi, 8))
    turns = np.exp(2j * np.pi * np.outer(shifts, np.arange(length)))
    fading = circle(40) + np.hstack([circle(a) for a in rng.uniform(-180, 180, 8)]) @ turns / 4
    first, second = (fm(rng, length, hz / rate, 1000 / rate, 2000 / rate) for hz in (0, 350))
    floor = noise(rng, 5, length)
    assert counts(floor + 30 * fading * first) == [1] * 10
    assert counts(floor + 30 * circle(40) * first + 20 * circle(-60) * second) == [2] * 10


@pytest.mark.parametrize("slot", [30, 80, 160, 250])
def test_emitters_that_take_turns_within_frames_are_no_fading(rng, slot):
    turn = np.arange(LENGTH) // slot % 2
    sent = [turn, 1 - turn] * noise(rng, 2, LENGTH)
    x = noise(rng, 5, LENGTH) + np.hstack([10 * circle(20), 9 * circle(-100)]) @ sent
    assert counts(x) == [2] * 4


def test_two_narrow_emitters_on_one_frequency(rng):
    rate, length = 2.4e6, 40 * 5120
    first, second = (fm(rng, length, offset / rate, 1000 / rate, 2000 / rate)
                     for offset in (300e3, 300350))
    x = noise(rng, 5, length) + 2.3 * circle(40) * first
    assert counts(x) == [1] * 40
    assert counts(x + 1.6 * circle(-60) * second).count(2) >= 37


@pytest.mark.parametrize("n", [2, 4, 5])
def test_as_many_carriers_as_antennas_or_more_fill_the_array(rng, n):
    for k in n - 1, n, n + 3:
        carriers = [fm(rng, 2048 * n, (j - 3) / 11 + 0.02, 5e-4, 1e-3) for j in range(k)]
        steering = np.hstack([circle(15 + 360 * j / k, n, 0.35) for j in range(k)])
        for decision in subspace.sense(noise(rng, n, 2048 * n) + 4 * steering @ carriers):
            assert decision.occupied and decision.full == (k >= n)
            assert k >= n or decision.count == k


def test_noise_like_emitters_fill_the_array_from_one_fewer_than_antennas_on(rng):
    for k in range(1, 8):
        steering = np.hstack([circle(a) for a in rng.uniform(-15, 15, k) + 360 * np.arange(k) / k])
        (decision,) = subspace.sense(noise(rng, 5, 5120) + 5 * steering @ noise(rng, k, 5120))
        assert decision.full == (k >= 4)
        assert f'"full":{str(k >= 4).lower()}' in decision.to_json()


def test_too_many_emitters_of_mixed_kinds_are_not_taken_for_ghosts(rng):
    full = 0
    for _ in range(40):
        k = rng.integers(5, 8)
        sent = [band(rng, 5120, 10 ** rng.uniform(-2, -0.5), rng.uniform(-0.3, 0.3))
                for _ in range(k)]
        steering = np.hstack([circle(a) for a in rng.uniform(-15, 15, k) + 360 * np.arange(k) / k])
        x = noise(rng, 5, 5120) + steering * rng.uniform(3, 10, k) @ sent
        full += subspace.sense(x)[0].full
    assert full >= 39


def test_two_antennas_count_a_signal_beside_a_wider_jammer(rng):
    x = noise(rng, 2, 8192) + 50 * line_steering(2, -50) * noise(rng, 8192)
    assert counts(x) == [1] * 4
    assert counts(x + 3 * line_steering(2, 20) * band(rng, 8192, 0.2, 0.05)) == [2] * 4


def test_a_scene_that_returns_is_counted_as_a_new_one_would_be():
    window = 8192
    emitters = [subspace.Emitter(-40, 28, bandwidth=0.5, duration=2 * window, period=3 * window),
                subspace.Emitter(20, 5, "qpsk", offset=0.1, duration=3 * window, period=5 * window)]
    x = subspace.Scene(subspace.Array.ula(8), emitters, "gain:2,dc,iq,skew").generate(45 * window)
    assert counts(x) == [(w % 3 < 2) + (w % 5 < 3) for w in range(45)]


@pytest.mark.parametrize("azimuths", [[30], [30, 140, -100]])
@pytest.mark.parametrize("gain_db", [-20, -6, 6, 10])
def test_a_channels_gain_may_change(rng, azimuths, gain_db):
    k = len(azimuths)
    x = noise(rng, 5, LENGTH) + 3 * np.hstack([circle(a) for a in azimuths]) @ noise(rng, k, LENGTH)
    x[2, 10240:] *= 10 ** (gain_db / 20)
    assert counts(x) == [k] * 4
    assert counts(x[:, 10240:]) == [k] * 2


def test_a_moving_handheld_that_falls_silent_is_one_source_in_a_long_window(rng):
    time = np.arange(5120) / 12500
    for _ in range(10):
        speech = 1500 * band(rng, 5120, 0.4).real * (time < rng.uniform(0.1, 0.25))
        sent = np.exp(2j * np.pi * np.cumsum(speech + 350 * np.sin(556 * time)) / 12500)
        angles = rng.uniform(-180, 180, 8)
        paths = np.exp(2j * np.pi * np.outer(25 * np.cos(np.radians(angles)), time)) * sent
        signatures = np.transpose([subspace.Array.uca(5, 0.36).steering(a) for a in angles])
        assert counts((10 * noise(rng, 8) * signatures) @ paths + noise(rng, 5, 5120)) == [1]
