# SPDX-License-Identifier: GPL-3.0-or-later
"""Steady emitters beside bursts, each of which has a signature of its own."""
import numpy as np
import pytest
from gnuradio import subspace

from figures.jammed import gaussian
from figures.trust import through_recovery

AZIMUTHS = (-35, 20)
WINDOWS = 6


def with_bursts(array, random):
    """The signatures, their samples, and the bursts to add: four short ones a window."""
    n, frame = len(array), 64 * len(array)
    signatures = np.transpose([3 * array.steering(azimuth) for azimuth in AZIMUTHS])
    x = signatures @ gaussian(random, 2, 16 * frame * WINDOWS)
    bursts = np.zeros((n, WINDOWS, 16, frame), complex)
    for window in range(WINDOWS):
        for index in random.choice(16, 4, replace=False):
            burst = 30 * np.outer(gaussian(random, n), gaussian(random, frame // 8))
            bursts[:, window, index, :frame // 8] = burst
    return signatures, x + gaussian(random, *x.shape), bursts.reshape(n, WINDOWS, -1)


@pytest.mark.parametrize("array", [subspace.Array.uca(5, 0.4), subspace.Array.ula(8)], ids=len)
@pytest.mark.parametrize("averaging", ["block", "sliding"])
def test_bursts_leave_bearings_and_powers_alone(array, averaging):
    _, x, bursts = with_bursts(array, np.random.default_rng(1))
    results = through_recovery(x + bursts.reshape(x.shape), array, averaging=averaging, hop=16)
    assert len(results) == WINDOWS
    for result in results:
        assert sorted(s.azimuth_deg for s in result.sources) == pytest.approx(AZIMUTHS, abs=0.5)
        assert [s.power_db for s in result.sources] == pytest.approx([9.5, 9.5], abs=0.7)
        assert result.interference_rank > 0


@pytest.mark.parametrize("gains", [np.ones(8), np.linspace(0.8, 1.25, 8)], ids=["even", "uneven"])
def test_the_weights_null_the_bursts(gains):
    array = subspace.Array.ula(8)
    signatures, x, bursts = with_bursts(array, np.random.default_rng(2))
    results = through_recovery(gains[:, None] * (x + bursts.reshape(x.shape)), array)
    assert len(results) == WINDOWS
    for result, added in zip(results, bursts.transpose(1, 0, 2)):
        for wanted, other in signatures.T, signatures.T[::-1]:
            rest = added @ added.conj().T / added.shape[1] + np.outer(other, other.conj())
            rest += np.eye(8)
            reached = max(abs(np.vdot(w, wanted)) ** 2 / np.vdot(w, rest @ w).real
                          for w in gains * result.weights.T)
            assert reached > 0.9 * np.vdot(wanted, np.linalg.solve(rest, wanted)).real
