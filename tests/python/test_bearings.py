# SPDX-License-Identifier: GPL-3.0-or-later
"""Bearings from NumPy: simulated scenes against their bounds, and real arrays against the truth."""
import json

import numpy as np
import pytest
from gnuradio import subspace
from gnuradio.subspace import Array, Emitter, find_sources
from figures import bearings
from figures.jammed import Scenario, Trial, gaussian, wanted_paths

LINE = Array.ula(8)


def azimuths(result):
    return sorted(source.azimuth_deg for source in result.sources if not source.interferer)


def within_three_errors(percent, trials=400):
    return percent - 3 * np.sqrt(percent * (100 - percent) / trials)


@pytest.mark.parametrize("name, floor", zip("ABCDEFG", (99, 92, 99, 97, 99, 78, 81)))
def test_hit_rates_and_efficiency_under_trained_jammers(name, floor):
    hits, _, over_bound = bearings.scenario_score(bearings.trained, name, 400)
    assert hits >= within_three_errors(floor)
    assert over_bound < 1.15


@pytest.mark.parametrize("name", "AC")
def test_weak_sources_are_found_without_training(name):
    assert bearings.scenario_score(bearings.blind, name, 400)[0] >= 95


@pytest.mark.parametrize("case", bearings.COVERAGE_CASES)
@pytest.mark.parametrize("level", bearings.COVERAGE_LEVELS)
def test_the_reported_error_is_honest(case, level):
    assert bearings.percent_covered(*bearings.COVERAGE_CASES[case], *level, 300) >= 90


def test_rich_multipath_gets_a_wide_error():
    scenes = (subspace.Scene(LINE, [Emitter(20, 30, scatter=7)], seed=seed) for seed in range(200))
    found = [find_sources(scene.generate(500), LINE).sources[0] for scene in scenes]
    assert np.mean([abs(s.azimuth_deg - 20) <= 2 * s.error_deg for s in found]) > 0.75


def test_the_reported_error_is_no_wider_than_the_bound():
    scene = Trial(Scenario(8, 0, 1), np.random.default_rng(0))
    (source,) = find_sources(scene.samples(1000), LINE).sources
    assert source.error_deg == pytest.approx(scene.bound_deg(1000)[0], rel=0.3)


@pytest.mark.parametrize("snapshots", [100, 8192])
def test_a_clean_strong_source_keeps_its_bearing_beside_a_weak_one(snapshots):
    x = subspace.Scene(LINE, [Emitter(33.3, 50), Emitter(-12, 3)]).generate(snapshots)
    strong, weak = find_sources(x, LINE).sources
    assert strong.azimuth_deg == pytest.approx(33.3, abs=0.01) and not strong.interferer
    assert weak.azimuth_deg == pytest.approx(-12, abs=0.7)
    assert (strong.power_db, weak.power_db) == pytest.approx((50, 3), abs=1.2)


def test_coherent_paths_are_grouped_and_may_outnumber_the_count():
    echoes = [subspace.Echo(20, 0.6j), subspace.Echo(55, -0.4)]
    x = subspace.Scene(Array.ula(12), [Emitter(-25, 15, echoes=echoes)]).generate(4096)
    result = find_sources(x, Array.ula(12))
    assert result.count == len(result.sources) == 1
    assert wanted_paths(result) == pytest.approx([-25, 20, 55], abs=0.2)


@pytest.mark.parametrize("seed", range(20))
def test_any_array_in_azimuth_and_elevation(seed):
    random = np.random.default_rng(seed)
    array = Array(random.uniform(-1, 1, (9, 3)), 3e8)
    first = random.uniform(-180, 180)
    truth = [(first, random.uniform(-60, 60)), (first - np.copysign(100, first), 20)]
    emitters = [Emitter(azimuth, power_db, elevation_deg=elevation)
                for (azimuth, elevation), power_db in zip(truth, (15, 5))]
    x = subspace.Scene(array, emitters, seed=seed).generate(1000)
    found = find_sources(x, array, elevation=(-90, 90)).sources
    assert len(found) == 2
    np.testing.assert_allclose([(s.azimuth_deg, s.elevation_deg) for s in found], truth, atol=0.5)


def test_two_equal_sources_never_share_one_bearing_on_a_small_circle():
    circle = Array.uca(5, 0.35)
    for seed in range(300):
        random = np.random.default_rng(seed)
        truth = random.uniform(-170, 0) + np.array([0, random.uniform(45, 170)])
        emitters = [Emitter(azimuth, random.uniform(20, 24), "qpsk", bandwidth=0.1,
                            offset=random.uniform(-0.1, 0.1)) for azimuth in truth]
        x = subspace.Scene(circle, emitters, "skew:0.1", seed).generate(5120)
        assert azimuths(find_sources(x, circle)) == pytest.approx(truth, abs=5), seed


def test_mirror_images_and_grating_lobes_are_reported_and_a_sector_picks_one():
    sparse = Array.ula(6, 1.0)
    x = subspace.Scene(sparse, [Emitter(20, 20)]).generate(500)
    lobe = np.degrees(np.arcsin(np.sin(np.radians(20)) - 1))
    (source,) = find_sources(x, sparse).sources
    assert source.azimuth_deg == pytest.approx(20, abs=0.2)
    assert sorted(way.azimuth_deg for way in [source, *source.ambiguities]) == pytest.approx(
        [-180 - lobe, lobe, 20, 160], abs=0.2)
    (source,) = find_sources(x, sparse, sector=(150, 210)).sources
    assert source.azimuth_deg == pytest.approx(160, abs=0.2) and not source.ambiguities


@pytest.mark.parametrize("snapshots", [1, 10, 100, 4096])
def test_noise_gives_no_bearing(snapshots):
    draws = (gaussian(np.random.default_rng(seed), 8, snapshots) for seed in range(300))
    assert sum(bool(find_sources(x, LINE).sources) for x in draws) <= 2


def drifted(scene, jammer):
    signature = scene.jammers[:, jammer]
    return signature + 10 ** (-30 / 20) * signature.std() * gaussian(scene.random, scene.elements)


CHANGES = {
    "drifts": lambda scene: [drifted(scene, 0), drifted(scene, 1)],
    "one stops": lambda scene: [scene.jammers[:, 0]],
    "both stop": lambda scene: [],
    "one starts": lambda scene: [*scene.jammers.T, 100 * gaussian(scene.random, 16)],
    "one stops and one drifts": lambda scene: [drifted(scene, 1)],
}


@pytest.mark.parametrize("change", CHANGES)
def test_jammers_that_change_after_training(change):
    right = 0
    for seed in range(100):
        scene = Trial(Scenario(16, 2, 3), np.random.default_rng(seed))
        training = scene.training()
        scene.jammers = np.reshape(CHANGES[change](scene), (-1, 16)).T
        found = azimuths(find_sources(scene.samples(), Array.ula(16), training))
        right += len(found) == 3 and scene.errors_deg(found).max() < 1
    assert right >= 97


@pytest.mark.parametrize("snr_db", [0, 10])
@pytest.mark.parametrize("mismatch_db", [-np.inf, -20])
def test_the_weights_come_within_a_decibel_of_the_best(snr_db, mismatch_db):
    assert bearings.sinr_loss_db(snr_db, mismatch_db, 1000, 40) < 1


@pytest.mark.parametrize("mismatch_db", [-np.inf, -20])
def test_a_strong_source_does_not_cancel_itself(mismatch_db):
    # Inverting the sample covariance would lose 10 log10(1 + 7 * 8000 / 8192) = 9 dB, or far more.
    assert bearings.sinr_loss_db(30, mismatch_db, 8192, 30) < 6


@pytest.mark.parametrize("scale", [1e-15, 1e15])
def test_any_scale_type_and_layout(scale):
    x = subspace.Scene(LINE, [Emitter(10, 10)]).generate(400).astype(complex) * scale
    x.flags.writeable = False
    for result in (find_sources(x[:, ::2], LINE), find_sources(np.asfortranarray(x), LINE),
                   subspace.find_sources_in_covariance(np.cov(x), 400, LINE)):
        assert azimuths(result) == pytest.approx([10], abs=0.3)
    assert azimuths(find_sources(x.real, LINE)) == pytest.approx([-10, 10], abs=0.3)


@pytest.mark.parametrize("snapshots", [4, 100, 4096])
@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_silence_and_non_finite_samples_give_no_source(value, snapshots):
    assert find_sources(np.full((8, snapshots), value), LINE).sources == []


@pytest.mark.parametrize("settings, message", [
    ({"x": np.ones((7, 99))}, "x has 7 channels"),
    ({"sector": (30, -30)}, "sector"),
    ({"elevation": (0, 90)}, "a line of antennas measures one angle"),
    ({"training": np.ones((3, 99))}, "training has 3 channels"),
    ({"array": Array.ula(8, 0.2, metres=True)}, "frequency"),
])
def test_bad_searches_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        find_sources(**{"x": np.ones((8, 99)), "array": LINE, **settings})


@pytest.fixture
def truth(shared):
    return json.loads((shared / "recordings/truth.json").read_text())


@pytest.mark.parametrize("name", "118 119 123 137 101 117".split())
def test_aalto_is_as_accurate_as_music_told_the_count(shared, truth, name):
    recording = subspace.Recording(shared / f"recordings/aalto-{name}")
    found = azimuths(find_sources(recording.read(), recording.array))
    assert found == pytest.approx([truth[f"aalto-{name}"]["music_deg"]], abs=0.3)


@pytest.mark.parametrize("name", ["powder-1", "powder-4", "powder-7"])
def test_powder(shared, truth, name):
    recording = subspace.Recording(shared / "recordings" / name)
    found = azimuths(find_sources(recording.read(), recording.array, sector=(-32, 32)))
    assert found == pytest.approx(truth[name]["azimuth_deg"], abs=3)


def test_the_three_brightest_sources_of_the_lofar_sky(shared, truth):
    sky = truth["lofar-covariance"]
    array = subspace.read_geometry(shared / "recordings/lofar-positions.csv", sky["frequency_hz"])
    found = subspace.find_sources_in_covariance(
        np.load(shared / "recordings/lofar-covariance.npy"), sky["snapshots"], array,
        elevation=(0, 90)).sources[:3]
    np.testing.assert_allclose(sorted((s.azimuth_deg % 360, s.elevation_deg) for s in found),
                               sorted(zip(sky["azimuth_deg"], sky["elevation_deg"])), atol=2)


def test_two_radar_reflectors_from_one_snapshot(shared, truth):
    found = find_sources(np.load(shared / "recordings/radar-snapshot.npy"), Array.ula(86)).sources
    assert sorted(s.azimuth_deg for s in found[:2]) == pytest.approx(
        truth["radar-snapshot"]["azimuth_deg"], abs=0.3)
