# SPDX-License-Identifier: GPL-3.0-or-later
"""Bearings are trusted only on evidence, and then seldom wrong."""
import numpy as np
import pytest
from gnuradio.subspace import Array, find_sources

from figures.jammed import gaussian
from figures.trust import ARRAYS, is_wrong, through_recovery, trust_score

CIRCLE = Array.uca(5, 0.4)


def by_call(x, array):
    return [find_sources(x, array)]


def heard(random, *signatures, samples=5120):
    """Noise-like emitters of 15 dB."""
    signatures = 5.6 * np.transpose(signatures)
    return (signatures @ gaussian(random, signatures.shape[1], samples)
            + gaussian(random, len(signatures), samples))


@pytest.mark.parametrize("array", ARRAYS)
@pytest.mark.parametrize("scene, most_wrong, least_trusted", [
    ("random phases", 3, 0),
    ("random phases, tuners ±3 dB", 3, 0),
    ("n to n + 2 emitters", 2, 0),
    ("calibrated, mismatch of -20 dB", 1, 95),
    ("calibrated, scatter 6 dB under the direct path", 3, 90)])
def test_how_often_bearings_are_confidently_wrong(array, scene, most_wrong, least_trusted):
    wrong, trusted = trust_score(scene, *ARRAYS[array], 300, route=by_call)
    assert wrong <= most_wrong
    assert trusted >= (85 if (least_trusted, array) == (90, "line of 4") else least_trusted)


@pytest.mark.parametrize("calibrated", [False, True])
def test_swapped_cables_are_caught_whatever_is_claimed(calibrated):
    random, swapped = np.random.default_rng(0), [0, 2, 1, 3, 4]
    results = [find_sources(heard(random, CIRCLE.steering(azimuth)[swapped]), CIRCLE,
                            calibrated=calibrated) for azimuth in range(5, 360, 10)]
    assert not any(result.trusted and is_wrong(result.sources[0], np.array([azimuth]))
                   for result, azimuth in zip(results, range(5, 360, 10)))
    assert sum("cables" in result.untrusted_remedy for result in results) > 30


def test_drifting_phases_lose_the_trust_before_the_bearing_is_wrong():
    x = heard(np.random.default_rng(0), CIRCLE.steering(30), samples=60 * 5120)
    x[[1, 3]] *= np.exp(1j * np.linspace(0, np.pi, x.shape[1]))
    results = through_recovery(x, CIRCLE)
    assert len(results) == 60 and results[0].trusted and not any(r.trusted for r in results[20:])
    assert not any(r.trusted and is_wrong(r.sources[0], np.array([30])) for r in results)


def test_two_channels_need_a_claim(tmp_path):
    pair = Array.ula(2)
    x = heard(np.random.default_rng(0), pair.steering(30), samples=2048)
    (tmp_path / "phases.cfg").write_text("0.0\n")
    (unclaimed,) = through_recovery(x, pair)
    assert not unclaimed.trusted and "--calibrated" in unclaimed.untrusted_remedy
    for claim in {"calibrated": True}, {"calibration": str(tmp_path / "phases.cfg")}:
        (result,) = through_recovery(x, pair, **claim)
        assert result.trusted and result.sources[0].azimuth_deg == pytest.approx(30, abs=1)


def test_on_two_channels_the_error_allows_for_a_second_emitter():
    pair = Array.ula(2)
    for random in map(np.random.default_rng, range(100)):
        azimuths = np.array([random.uniform(-50, -10), random.uniform(10, 50)])
        x = heard(random, pair.steering(azimuths[0]), 0.3 * pair.steering(azimuths[1]))
        assert not is_wrong(find_sources(x, pair, calibrated=True).sources[0], azimuths)


def test_a_measured_manifold_takes_in_coupling_and_patterns():
    random = np.random.default_rng(0)
    coupling = np.eye(5) + 0.15 * gaussian(random, 5, 5)

    def response(azimuth):
        pattern = 1 + 0.15 * np.cos(np.radians(azimuth) - 2 * np.pi * np.arange(5) / 5)
        return coupling @ (pattern * CIRCLE.steering(azimuth)) * gaussian(random, 1)

    pilots = np.arange(0, 360, 30.0)
    measured = CIRCLE.with_measured(pilots[:, None], np.transpose([response(a) for a in pilots]))
    errors = {CIRCLE: [], measured: []}
    for azimuth in np.arange(-173, 180, 20.0):
        signature = response(azimuth)
        x = heard(random, signature / abs(signature).mean())
        for array, found in errors.items():
            found.append(abs(find_sources(x, array).sources[0].azimuth_deg - azimuth))
    assert max(errors[measured]) < 0.5 < 3 < max(errors[CIRCLE])
