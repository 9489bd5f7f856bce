# SPDX-License-Identifier: GPL-3.0-or-later
"""Sparse recovery on any dictionary."""
import numpy as np
import pytest
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import recover_sparse
from figures import sparse
from figures.dictionaries import Problem
from figures.sparse import LOW_RANK, known_noise, median_error_db

from flowgraphs import run


def problem(seed=0, **shape):
    return Problem(np.random.default_rng(seed), **shape)


def noisy_noiseless_em(y, dictionary, noise, rank, passes):
    """The slides' algorithm: condition on the rows that the noise misses, then on the others."""
    values, vectors = np.linalg.eigh(noise)
    rotated, data = vectors.conj().T @ dictionary, vectors.conj().T @ y
    quiet, noisy = rotated[:-rank], rotated[-rank:]
    gamma = np.ones(dictionary.shape[1])
    for _ in range(passes):
        prior = np.diag(gamma)
        gain = np.sqrt(prior) @ np.linalg.pinv(quiet @ np.sqrt(prior), 1e-6)
        mean, spread = gain @ data[:-rank], prior - gain @ quiet @ prior
        seen = noisy @ spread @ noisy.conj().T + np.diag(values[-rank:])
        gain = spread @ noisy.conj().T @ np.linalg.inv(seen)
        mean = mean + gain @ (data[-rank:] - noisy @ mean)
        gamma = np.mean(abs(mean) ** 2, axis=1) + abs(np.diag(spread - gain @ noisy @ spread))
    return mean, gamma


@pytest.mark.parametrize("seed", range(3))
def test_it_reaches_what_the_slides_em_converges_to(seed):
    case = problem(seed, snr_db=10)
    mean, gamma = noisy_noiseless_em(case.y, case.dictionary, case.noise_covariance, 25, 150)
    result = recover_sparse(case.y, case.dictionary, case.noise_covariance)
    np.testing.assert_allclose(result.x, mean, atol=1e-5)
    np.testing.assert_allclose(result.gamma, gamma, rtol=0.02, atol=1e-8)
    assert result.converged


@pytest.mark.parametrize("active, snr_db, percent", [(10, 0, 97), (22, 20, 93)])
def test_low_rank_noise_leaves_recovery_exact(active, snr_db, percent):
    errors = sparse.outcomes(known_noise, 200, active=active, snr_db=snr_db)[0]
    assert 100 * np.mean(errors < -80) >= percent


@pytest.mark.parametrize("solver, yardstick, shape", [
    (known_noise, Problem.genie, {"noise_rank": 50, "snr_db": 20}),
    (sparse.estimated_noise("diagonal"), known_noise, sparse.UNEQUAL_ROWS),
    (sparse.trained_noise, known_noise, LOW_RANK),
])
def test_within_a_decibel_of_knowing_more(solver, yardstick, shape):
    assert median_error_db(solver, 60, **shape) < median_error_db(yardstick, 60, **shape) + 1


@pytest.mark.parametrize("shared_support, trials, limit_db", [(True, 60, -12), (False, 6, -18)])
def test_unknown_low_rank_noise(shared_support, trials, limit_db):
    solver = sparse.estimated_noise("low_rank")
    assert median_error_db(solver, trials, shared=shared_support, **LOW_RANK) < limit_db


def test_the_rank_rule_is_selectable():
    case = problem(**LOW_RANK)
    training = case.noise(200)
    values = np.linalg.eigvalsh(training @ training.conj().T)
    ranks = {}
    for rule in "mdl", "profile_likelihood", "percent_variance":
        result = recover_sparse(case.y[:, :5], case.dictionary, training=training, rank_rule=rule)
        ranks[rule] = result.noise_rank
        assert ranks[rule] == subspace.estimate_order(values, 200, rule)
    assert ranks["mdl"] == 5


def test_variances_and_the_bound_match_their_closed_forms():
    case = problem(noise_rank=50, snr_db=20, snapshots=4)
    dictionary = case.dictionary * np.linspace(0.5, 3, 100)
    result = recover_sparse(case.y, dictionary, case.noise_covariance)
    support = result.gamma > 0
    weighted = np.linalg.solve(case.noise_covariance, dictionary[:, support]).conj().T
    information = weighted @ dictionary[:, support]
    posterior = np.linalg.inv(information + np.diag(1 / result.gamma[support]))
    np.testing.assert_allclose(result.x[support], posterior @ weighted @ case.y, atol=1e-5)
    np.testing.assert_allclose(result.variance[support, 0], posterior.diagonal().real, rtol=1e-4)
    assert result.crb == pytest.approx(np.trace(np.linalg.inv(information)).real, rel=1e-4)


@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
def test_a_real_vector_gives_a_real_vector_at_any_scale(scale):
    dictionary = np.random.default_rng(0).standard_normal((30, 80))
    x = np.zeros(80)
    x[[3, 40, 77]] = 1, -2, 0.5
    found = recover_sparse(scale * dictionary @ x, dictionary).x
    assert found.dtype == float
    np.testing.assert_allclose(found / scale, x, atol=1e-4)


@pytest.mark.parametrize("settings, message", [
    ({"y": np.ones(4)}, "y has 4 rows"),
    ({"y": np.full(3, np.nan)}, "y holds NaN"),
    ({"noise": "pink"}, "noise is 'pink'"),
    ({"noise": -np.eye(3)}, "negative eigenvalue"),
    ({"dictionary": np.ones((2049, 1))}, "rows of the dictionary is 2049"),
])
def test_bad_problems_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        recover_sparse(**{"y": np.ones(3), "dictionary": np.eye(3), **settings})


@pytest.mark.parametrize("snapshots", [1, 4])
def test_the_block_solves_each_vector_and_survives_a_bad_one(snapshots):
    case = problem(snapshots=10, snr_db=10)
    case.y[0, 5], case.x[:, 5] = np.nan, 0
    block = subspace.cono_sbl(case.dictionary, case.noise_covariance, snapshots=snapshots)
    graph, x, variances = gr.top_block(), blocks.vector_sink_c(100), blocks.vector_sink_f(100)
    graph.connect(blocks.vector_source_c(case.y.T.ravel(), False, 50), block, x)
    graph.connect((block, 1), variances)
    run(graph)
    np.testing.assert_allclose(np.reshape(x.data(), (10, 100)).T, case.x, atol=1e-3)
    assert len(variances.data()) == 1000
