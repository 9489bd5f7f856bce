# SPDX-License-Identifier: GPL-3.0-or-later
"""Calibrations from narrow pilots, several pilots and the air, and their use as values."""
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from gnuradio import subspace
from gnuradio.subspace import Array, estimate_calibration, find_sources

from command import gr_subspace
from figures.trust import through_recovery
from signals import arriving, band, delayed, noise, tag, through

CIRCLE = Array.uca(5, 0.36)


def degrees_off(found, phases):
    return abs(np.angle(np.exp(1j * np.radians(found.phase_deg)) / (phases / phases[0]), deg=True))


def random_phases(random, channels=5):
    return np.exp(2j * np.pi * random.uniform(size=channels))


def heard(random, signature, signal):
    return 10 * np.outer(signature, signal) + noise(random, len(signature), len(signal))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("spurs", [0, 0.3])
def test_a_narrow_pilot_claims_no_delay(seed, spurs):
    random, time = np.random.default_rng(seed), np.arange(1 << 17)
    voice = band(random, len(time), 0.002).real
    handheld = np.exp(2j * np.pi * np.cumsum(0.125 + 0.001 * voice))
    phases = random_phases(random)
    x = heard(random, phases * CIRCLE.steering(0), handheld)
    x += spurs * noise(random, 5, 2) @ np.exp(2j * np.pi * np.outer([-0.3, 0.41], time))
    found = estimate_calibration(x, CIRCLE, 0)
    assert not found.delay_samples.any() and degrees_off(found, phases).max() < 0.5


def test_a_pilots_way_across_a_large_array_is_no_delay():
    random, line = np.random.default_rng(0), Array.ula(4, 15, 10e6, metres=True)
    signal, travel = band(random, 1 << 15, 0.8), -15 * np.arange(4) * 0.5 / 299792458 * 10e6
    x = 10 * arriving(signal, line.steering(30), travel)
    found = estimate_calibration(x + noise(random, *x.shape), line, 30, sample_rate=10e6)
    assert abs(found.delay_samples).max() < 0.02 and abs(found.phase_deg).max() < 0.5


def test_delays_are_converted_to_the_streams_rate():
    random, delays = np.random.default_rng(1), np.array([0, 3, -5, 7])
    signal = band(random, 1 << 15, 0.8)
    x = np.array([10 * delayed(signal, late) for late in delays]) + noise(random, 4, 1 << 15)
    known = estimate_calibration(x, sample_rate=2.4e6)
    slow = np.array([delayed(signal, late / 2) for late in delays])
    y, _ = through(subspace.align(4, known, False), slow, [tag(0, "rx_rate", 1.2e6)])
    assert (y - signal)[:, 100:-100].std() < 0.01
    narrow, line = band(random, 4096, 0.02, 0.2), Array.ula(4)
    x = 10 * arriving(narrow, line.steering(20), delays / 2) + noise(random, 4, 4096)
    (result,) = through_recovery(x, line, calibration=known, sample_rate=1.2e6)
    assert result.trusted and result.sources[0].azimuth_deg == pytest.approx(20, abs=0.3)


def test_every_call_takes_a_calibration_or_its_file(tmp_path):
    random = np.random.default_rng(2)
    phases = random_phases(random)
    known = estimate_calibration(heard(random, phases, band(random, 8192)))
    known.save(tmp_path / "c.json")
    jammer = heard(random, 10 * phases * noise(random, 5), band(random, 5120))
    x = heard(random, phases * CIRCLE.steering(70), band(random, 5120)) + jammer[:, ::-1]
    for given in known, tmp_path / "c.json", str(tmp_path / "c.json"):
        settings = dict(calibration=given, training=jammer)
        for result in (find_sources(x, CIRCLE, **settings),
                       *through_recovery(x, CIRCLE, **settings),
                       subspace.find_sources_in_covariance(np.cov(x), 5120, CIRCLE, **settings)):
            (source,) = result.sources
            assert result.trusted and source.azimuth_deg == pytest.approx(70, abs=0.5)
        assert subspace.sense(x, calibration=given)[0].count == 2
    with pytest.raises(ValueError, match="calibrates 5 channels, but there are 4"):
        find_sources(x[:4], calibration=known)


def test_several_pilots_measure_and_store_the_manifold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(3)
    coupling = random_phases(random)[:, None] * (np.eye(5) + 0.15 * noise(random, 5, 5))

    def record(name, azimuth):
        np.save(name, heard(random, coupling @ CIRCLE.steering(azimuth), band(random, 10240)))
        return name

    pilots = range(-180, 180, 45)
    names = [record(f"pilot{k}.npy", azimuth) for k, azimuth in enumerate(pilots)]
    text = gr_subspace("calibrate", *names, "--pilot", ",".join(map(str, pilots)),
                       "--array", "uca:0.36", "--out", "c.json").stdout
    assert "manifold at 8 bearings" in text
    assert json.loads(Path("c.json").read_text())["version"] == 2
    known = pickle.loads(pickle.dumps(subspace.Calibration.load("c.json")))
    for azimuth in range(-160, 180, 50):
        x = np.load(record("x.npy", azimuth))
        (source,) = find_sources(x, CIRCLE, calibration=known).sources
        assert source.azimuth_deg == pytest.approx(azimuth, abs=0.5) and source.fit > 0.998
    lines = gr_subspace("recover", "x.npy", "--array", "uca:0.36", "--calibration", "c.json",
                        "--json")
    assert json.loads(lines.stdout.splitlines()[0])["sources"][0]["fit"] > 0.998

    with pytest.raises(ValueError, match="disagrees"):
        estimate_calibration([np.load(name) for name in names], CIRCLE, list(pilots)[::-1])


def air(random, array, count, mismatch_db=-20, echoes=0):
    phases = random_phases(random, len(array))
    signatures = np.transpose([array.steering(way) for way in random.uniform(-180, 180, count)])
    for column in signatures.T[:echoes]:
        column += 0.6 * random_phases(random, 1) * array.steering(random.uniform(-180, 180))
    signatures *= 1 + 10 ** (mismatch_db / 20) * noise(random, *signatures.shape)
    return phases, phases[:, None] * signatures * noise(random, count)


@pytest.mark.parametrize("array", [CIRCLE, Array.uca(8, 0.6)])
@pytest.mark.parametrize("count, mismatch_db, echoes, least_solved", [
    (3, -30, 0, 0), (6, -30, 0, 36), (10, -25, 2, 36), (30, -20, 8, 38)])
def test_phases_from_the_air_are_right_or_refused(array, count, mismatch_db, echoes, least_solved):
    errors = []
    for random in map(np.random.default_rng, range(40)):
        phases, signatures = air(random, array, count, mismatch_db, echoes)
        try:
            errors.append(degrees_off(subspace.calibrate_from_air(signatures, array), phases).max())
        except ValueError as error:
            assert "it takes" in str(error)
    assert len(errors) >= least_solved and np.median(errors) < 5 and max(errors) < 15


@pytest.mark.parametrize("array, count, reason", [
    (Array.ula(5), 20, "a line of antennas"), (CIRCLE, 2, "at least 3")])
def test_air_that_cannot_tell_is_refused(array, count, reason):
    with pytest.raises(ValueError, match=reason):
        subspace.calibrate_from_air(air(np.random.default_rng(0), array, count)[1], array)


def test_air_that_fits_no_geometry_is_refused():
    for random in map(np.random.default_rng, range(20)):
        with pytest.raises(ValueError, match="it takes"):
            subspace.calibrate_from_air(noise(random, 5, 12), CIRCLE)
