# SPDX-License-Identifier: GPL-3.0-or-later
"""The count with default settings, on simulated faults and real receivers."""

import json

import numpy as np
import pytest
from gnuradio import subspace
from figures import sensing as figures
from figures.jammed import line_steering

from signals import band, delayed, noise


def counts(x, **settings):
    return [decision.count for decision in subspace.sense(x, **settings)]


def tone(length, frequency):
    return np.exp(2j * np.pi * frequency * np.arange(length))


@pytest.mark.parametrize("name", figures.SCENARIOS)
def test_every_scenario_is_counted_right(name):
    for (channels, sources), trials in zip(figures.SIZES, (300, 100, 70, 34)):
        for k, count in (0, trials // 4), (sources, trials):
            right = figures.percent_right([figures.default_rule], name, channels, k, count)[0]
            assert right >= 97, (channels, k)


@pytest.mark.parametrize("n, k", [(4, 2), (4, 3), (5, 3), (8, 6)])
def test_gains_far_apart_with_few_channels_to_spare(n, k):
    assert figures.percent_right([figures.default_rule], "gain:10", n, k, 100)[0] >= 85


@pytest.mark.parametrize("n", [2, 3, 4, 8, 16, 64])
def test_from_no_emitter_to_one_fewer_than_channels(n):
    for k in sorted({0, 1, n // 2, n - 2, n - 1}):
        assert counts(subspace.Scene.scenario("noise:3", n, k, k, 20).generate(1024 * n)) == [k]


@pytest.mark.parametrize("n, k, snr_db", [(2, 1, -2.8), (4, 1, -7.5), (4, 3, -4.1), (8, 4, -10.1)])
def test_sensitivity(n, k, snr_db):
    assert figures.percent_found(figures.default_rule, n, k, 200, snr_db + 0.5) >= 90


@pytest.mark.parametrize("n, impairments", [(2, ""), (4, ""), (4, "col:4,gain:3,dc"), (8, "")])
def test_false_alarms_are_under_one_in_a_thousand(n, impairments):
    # No alarm in 3000 puts the rate under 1e-3 with 95 % confidence.
    for seed in range(15):
        x = subspace.Scene(subspace.Array.ula(n), [], impairments, seed).generate(200 * 1024 * n)
        assert not any(decision.occupied for decision in subspace.sense(x))


@pytest.mark.parametrize("n", [4, 8])
@pytest.mark.parametrize("apart_db", [0, 3, 6, 10, 20, 40])
def test_two_tones_are_two_emitters_though_each_leaks_into_the_others_beam(n, apart_db):
    rng = np.random.default_rng(apart_db)
    for second in -10, 5, 35:
        tones = [2 * 10 ** (apart_db / 20) * tone(1024 * n, 0.11), 2 * tone(1024 * n, -0.23)]
        assert counts(line_steering(n, [-25, second]) @ tones + noise(rng, n, 1024 * n)) == [2]


def test_a_ghost_is_not_counted_but_a_weaker_emitter_is():
    rng = np.random.default_rng(1)
    strong = 100 * band(rng, 8192, 0.5)
    skewed = line_steering(8, 20) * [delayed(strong, delay) for delay in rng.uniform(-0.3, 0.3, 8)]
    x = skewed + noise(rng, 8, 8192)
    assert np.linalg.eigvalsh(np.cov(x))[-2] > 300
    assert counts(x) == [1]
    assert counts(x + line_steering(8, -40) * band(rng, 8192, 0.5)) == [2]


@pytest.mark.parametrize("jammer_db, frame_len", [(50, 512), (50, 2**16), (80, 512)])
def test_a_weak_emitter_under_a_strong_one(jammer_db, frame_len):
    emitters = [subspace.Emitter(10, jammer_db), subspace.Emitter(-35, -3)]
    x = subspace.Scene(subspace.Array.ula(8), emitters).generate(16 * frame_len)
    assert counts(x, frame_len=frame_len) == [2]


@pytest.mark.parametrize("n", [4, 8])
@pytest.mark.parametrize("offset", [1, 300])
def test_a_beacon_beside_the_centre_is_counted_and_dc_is_not(n, offset):
    rng = np.random.default_rng(n)
    length = 3 * 1024 * n
    x = noise(rng, n, length) + offset * noise(rng, n, 1)
    beacon = 10 ** (15 / 20) / np.sqrt(n) * line_steering(n, 15) * tone(length, 3 / length)
    assert not any(decision.occupied for decision in subspace.sense(x))
    assert counts(x + beacon) == counts(x + beacon.conj()) == [1, 1, 1]
    assert counts(x, remove_dc=False) == [1, 1, 1]


@pytest.mark.parametrize("name", ["duty:4", "fade"])
def test_what_is_too_brief_to_count_still_occupies_the_band(name):
    for seed in range(20):
        (decision,) = subspace.sense(subspace.Scene.scenario(name, 8, 1, seed).generate(8192))
        assert decision.count == 0 and decision.occupied
        assert decision.statistic > decision.threshold


def test_the_count_follows_a_changing_scene():
    emitters = [subspace.Emitter(-30, 30, start=3 * 5120, duration=20 * 5120),
                subspace.Emitter(25, -4, start=15 * 5120, duration=12 * 5120)]
    x = subspace.Scene(subspace.Array.ula(5), emitters, "gain:2,dc,iq").generate(30 * 5120)
    assert counts(x) == [0] * 3 + [1] * 12 + [2] * 8 + [1] * 4 + [0] * 3


def test_dead_and_clipping_channels_are_named_and_left_out():
    x = subspace.Scene(subspace.Array.ula(6), [subspace.Emitter(10, 25)]).generate(6144)
    x[1] = 0.5
    x[4] = x[4].view(np.float32).clip(-12, 12).view(np.complex64)
    (decision,) = subspace.sense(x)
    assert [c.state for c in decision.channels] == ["ok", "dead", "ok", "ok", "clipping", "ok"]
    assert decision.count == 1


@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
@pytest.mark.parametrize("fault", [np.nan, np.inf, 0, 3 + 1j, 1e38, "identical"])
def test_the_window_after_bad_input_is_right_again(scale, fault):
    x = scale * subspace.Scene.scenario("dc", 4, 2).generate(3 * 4096)
    x[:, 4096:8192] = x[0, 4096:8192] if fault == "identical" else fault
    first, bad, last = subspace.sense(x)
    assert (first.count, last.count) == (2, 2)
    assert (bad.count, bad.frames) == ((1, 16) if fault == "identical" else (0, 0))
    assert np.isfinite([*bad.eigenvalues, bad.statistic, bad.spread]).all()


def test_one_bad_sample_costs_one_frame():
    x = subspace.Scene.scenario("ideal", 4, 2).generate(4096)
    x[2, 700] = np.nan
    assert [(d.count, d.frames) for d in subspace.sense(x)] == [(2, 15)]


@pytest.mark.parametrize("length, spans", [
    (100, [(0, 100)]), (4096 + 100, [(0, 4096)]), (4096 + 700, [(0, 4096), (4096, 700)])])
def test_short_inputs_and_tails(length, spans):
    decisions = subspace.sense(subspace.Scene.scenario("ideal", 4, 1, snr_db=20).generate(length))
    assert [(d.sample_start, d.sample_count) for d in decisions] == spans
    assert {d.count for d in decisions} == {1}


@pytest.mark.parametrize("settings, message", [
    ({"frame_len": 0}, "frame_len is 0, but must be from 4 to"),
    ({"frames": -1}, "frames is -1, but must be from 1 to 4096"),
    ({"bands": 1025}, "bands is 1025, but must be from 1 to 1024"),
    ({"hop": 17}, "hop is 17, but must be from 1 to 16"),
    ({"averaging": "mean"}, "'mean', but must be one of block, sliding, exponential"),
    ({"frame_len": 2**24}, "frame_len x frames is 268435456"),
    ({"false_alarm": 0}, "false_alarm is 0"),
    ({"noise": np.zeros((3, 999))}, "noise has 3 channels"),
    ({"noise": np.zeros((4, 999))}, "not all the same"),
    ({}, "there are 7 samples a channel, but a decision needs at least 8"),
])
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        subspace.sense(np.ones((4, 7)), **settings)


def recording(shared, name):
    return subspace.Recording(shared / "recordings" / name).read()


@pytest.mark.parametrize("name", "118 119 123 137 101 117 two empty-band 59-slipped".split())
def test_every_window_of_the_aalto_recordings(shared, name):
    truth = json.loads((shared / "recordings/truth.json").read_text())[f"aalto-{name}"]
    decisions = subspace.sense(recording(shared, f"aalto-{name}"))
    assert {d.count for d in decisions} == {truth["count"]}
    assert [c.delay_samples for c in decisions[0].channels] == truth.get("delay_samples", [0] * 9)


def test_the_powder_recordings(shared):
    names = "1", "4", "7", "4-dead-channel"
    results = [subspace.sense(recording(shared, f"powder-{name}"), frame_len=128) for name in names]
    assert sum(all(d.count == 1 for d in decisions) for decisions in results) >= 3
    assert [c.state for c in results[3][0].channels] == ["ok", "ok", "ok", "dead"]
