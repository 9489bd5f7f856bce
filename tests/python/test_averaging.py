# SPDX-License-Identifier: GPL-3.0-or-later
"""The averaging rule against closed forms and the paper's experiments."""

import numpy as np
import pytest
from gnuradio import subspace
from figures.averaging import nested_mean, noisy_mean
from scipy import linalg, stats

from signals import noise


def projector(columns):
    return columns @ np.linalg.pinv(columns)


@pytest.mark.parametrize("seed", range(10))
def test_the_mean_minimises_the_distance_between_projectors(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 12)
    centre = noise(rng, n, n)
    bases = [(centre + 0.4 * noise(rng, n, n))[:, :q] for q in rng.integers(0, n + 1, 9)]
    mean = subspace.average_subspaces(bases)

    projectors = np.array([projector(basis) for basis in bases])
    values = np.linalg.eigvalsh(projectors.mean(axis=0))[::-1]
    errors = [(abs(projectors - projector(mean.flag[:, :s])) ** 2).sum() / 9 for s in range(n + 1)]
    assert mean.eigenvalues == pytest.approx(values, abs=1e-12)
    assert mean.errors == pytest.approx(errors, abs=1e-11)
    assert mean.order == np.argmin(errors)
    assert mean.spread == pytest.approx(values @ (1 - values), abs=1e-11)
    assert mean.basis.conj().T @ mean.basis == pytest.approx(np.eye(mean.order), abs=1e-12)


@pytest.mark.parametrize("k, n, midpoint",
                         [(3, 30, -10.75), (3, 10, -8.25), (6, 40, -9.44), (10, 50, -8.69)])
def test_the_order_jumps_from_zero_to_k(k, n, midpoint):
    rng = np.random.default_rng(n)

    def mean_order(offset, trials):
        return np.mean([noisy_mean(rng, k, n, 200, midpoint + offset).order for _ in range(trials)])

    assert mean_order(-2, 3) == 0 and mean_order(2, 3) == k
    assert mean_order(-0.3, 30) < k / 2 < mean_order(0.3, 30)


@pytest.mark.parametrize("snr_db, mean, deviation", [
    (-200, 0.0855, 0.00021), (-10, 0.06523, 0.00094), (0, 0.01496, 0.00037),
    (10, 0.00169, 0.00004)])
def test_the_spread_falls_with_the_snr(snr_db, mean, deviation):
    rng = np.random.default_rng(3)
    spreads = [noisy_mean(rng, 3, 30, 20, snr_db).spread / 30 for _ in range(100)]
    assert np.mean(spreads) == pytest.approx(mean, abs=deviation / 2)


@pytest.mark.parametrize("count", [10, 50, 200])
def test_nested_subspaces_give_the_lower_median_even_at_a_tie(count):
    rng = np.random.default_rng(count)
    for _ in range(30):
        dimensions = rng.integers(1, 31, count)
        assert nested_mean(dimensions).order == np.sort(dimensions)[count // 2 - 1]


def test_real_single_precision_and_dependent_columns_are_taken():
    column = np.arange(4, dtype=np.float32)[:, None]
    assert subspace.average_subspaces([np.hstack([column, 2 * column])]).order == 1


@pytest.mark.parametrize("bases, cause", [
    ([], "empty"), ([np.eye(3), np.eye(4)], "4 rows"), ([np.full((3, 1), np.nan)], "NaN")])
def test_bad_bases_are_refused(bases, cause):
    with pytest.raises(ValueError, match=cause):
        subspace.average_subspaces(bases)


def scene_of_moving_emitters():
    emitters = [subspace.Emitter(-30, 10, drift_deg=2e-3), subspace.Emitter(40, 10, start=9000)]
    return subspace.Scene(subspace.Array.ula(4), emitters, seed=2).generate(6 * 4096)


@pytest.mark.parametrize("averaging, hop",
                         [("block", 16), ("sliding", 1), ("sliding", 5), ("exponential", 4)])
def test_windows_weigh_the_frames_as_documented(averaging, hop):
    x = scene_of_moving_emitters()
    frames = x.astype(complex).reshape(4, -1, 256).transpose(1, 0, 2)
    tops = np.array([np.linalg.eigh(np.cov(frame))[1][:, -1:] for frame in frames])
    projectors = tops @ tops.conj().transpose(0, 2, 1)

    decisions = subspace.sense(x, averaging=averaging, hop=hop, dimension=1, noise=flat_noise())
    ends = sorted({*range(16, 97, hop), 96})
    assert [(d.sample_start, d.sample_count) for d in decisions] == [(256 * (e - 16), 4096)
                                                                     for e in ends]
    for decision, end in zip(decisions, ends):
        age = np.arange(end)[::-1]
        weights = (15 / 17) ** age if averaging == "exponential" else 1.0 * (age < 16)
        expected = np.average(projectors[:end], axis=0, weights=weights)
        got = decision.flag * decision.eigenvalues @ decision.flag.conj().T
        assert got == pytest.approx(expected, abs=1e-4)


def flat_noise():
    """A capture whose covariance is exactly white, so that whitening changes nothing."""
    frame = noise(np.random.default_rng(0), 256, 4)
    return np.tile(np.linalg.qr(frame - frame.mean(axis=0))[0].T, 16)


def test_successive_averages_are_compared_by_their_principal_angles():
    decisions = subspace.sense(scene_of_moving_emitters())
    assert [d.count for d in decisions] == [1, 1, 2, 2, 2, 2]
    for before, after in zip(decisions, decisions[1:]):
        angles = np.sort(np.degrees(linalg.subspace_angles(before.basis, after.basis)))
        extra = [90] * abs(after.count - before.count)
        assert after.principal_angles_deg == pytest.approx([*angles, *extra], abs=1e-5)
        distance = np.linalg.norm(projector(before.basis) - projector(after.basis)) / np.sqrt(2)
        assert after.chordal_distance == pytest.approx(distance, abs=1e-7)


def reference_orders(values, snapshots):
    n = len(values)
    inequality = [(n - r) * np.log(values[r:].mean() / stats.gmean(values[r:])) for r in range(n)]
    parameters = np.arange(n) * (2 * n - np.arange(n))

    def likelihood(p):
        groups = values[:p], values[p:]
        deviation = np.sqrt(sum(len(g) * g.var() for g in groups) / (n - 2))
        return sum(stats.norm.logpdf(g, g.mean(), deviation).sum() for g in groups)

    def rejected(tail):
        factor = snapshots - (n - tail) - (2 * tail**2 + 1) / (6 * tail)
        return 2 * factor * inequality[n - tail] > stats.chi2.isf(0.01, tail**2 - 1)

    return {
        "mdl": np.argmin(snapshots * np.array(inequality) + parameters * np.log(snapshots) / 2),
        "aic": np.argmin(snapshots * np.array(inequality) + parameters),
        "percent_variance": np.searchsorted(values.cumsum(), 0.9 * values.sum()) + 1,
        "profile_likelihood": max(range(1, n), key=likelihood),
        "sequential": next((n - tail + 1 for tail in range(2, n + 1) if rejected(tail)), 0),
    }


def test_the_textbook_rules_match_their_definitions():
    rng = np.random.default_rng(5)
    for _ in range(60):
        n, snapshots = rng.integers(3, 12), rng.integers(20, 300)
        k = rng.integers(0, n)
        signatures = noise(rng, n, k) * 10 ** rng.uniform(-1, 1, k)
        x = signatures @ noise(rng, k, snapshots) + noise(rng, n, snapshots)
        values = np.linalg.svd(x, compute_uv=False) ** 2
        for rule, order in reference_orders(values, snapshots).items():
            assert subspace.estimate_order(values, snapshots, rule) == order, rule
