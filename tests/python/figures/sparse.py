# SPDX-License-Identifier: GPL-3.0-or-later
"""The experiments of Vinjamuri's slides on sparse recovery, and the table of their errors."""
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gnuradio.subspace import estimate_order, recover_sparse
from .dictionaries import Problem
from .jammed import Matrix, gaussian
from .tables import scaled, table

Solver = Callable[[Problem], Matrix]


def known_noise(problem: Problem) -> Matrix:
    return recover_sparse(problem.y, problem.dictionary, problem.noise_covariance).x


def estimated_noise(kind: str) -> Solver:
    return lambda problem: recover_sparse(problem.y, problem.dictionary, kind).x


def trained_noise(problem: Problem) -> Matrix:
    return recover_sparse(problem.y, problem.dictionary, training=problem.noise(40)).x


def outcomes(solver: Solver, trials: int, **shape: Any) -> tuple[Matrix, Matrix]:
    """Each trial's error in dB, and its share of right supports. Solvers meet the same problems."""
    problems = (Problem(np.random.default_rng(seed), **shape) for seed in range(trials))
    solved = [(problem, solver(problem)) for problem in problems]
    return (np.array([problem.error_db(x) for problem, x in solved]),
            np.array([problem.finds_support(x) for problem, x in solved]))


def median_error_db(solver: Solver, trials: int, **shape: Any) -> float:
    return float(np.median(outcomes(solver, trials, **shape)[0]))


UNEQUAL_ROWS: dict[str, Any] = dict(shape=(20, 60), active=5, noise_rank=0, snapshots=100)
LOW_RANK: dict[str, Any] = dict(shape=(20, 40), active=3, noise_rank=5, snapshots=100, floor_db=-20)


def error_table(trials: float) -> str:
    def row(name: str, solver: Solver, count: int, **shape: Any) -> list[str]:
        count = scaled(count, trials)
        errors = outcomes(solver, count, **shape)[0]
        others = (median_error_db(other, count, **shape)
                  for other in (estimated_noise("white"), Problem.genie))
        levels = [float(np.median(errors)), *others]
        medians = (f"{db:.1f}" if db > -80 else "exact" for db in levels)
        return [name, f"{100 * np.mean(errors < -80):.0f}", *medians]

    low_rank = estimated_noise("low_rank")
    return table(["problem", "% exact", "median error, dB", "as if white", "genie"], [
        row("known Q of rank 25, 10 atoms, 0 dB", known_noise, 500),
        row("known Q of rank 25, 22 atoms, 20 dB", known_noise, 500, active=22, snr_db=20),
        row("known Q of full rank, 10 atoms, 20 dB", known_noise, 500, noise_rank=50, snr_db=20),
        row("unknown diagonal", estimated_noise("diagonal"), 100, **UNEQUAL_ROWS),
        row("unknown low rank, shared support", low_rank, 100, **LOW_RANK),
        row("unknown low rank, a support per snapshot", low_rank, 30, shared=False, **LOW_RANK),
        row("low rank, trained on 40 samples", trained_noise, 100, **LOW_RANK),
    ])


def draw_recovery(folder: Path, trials: float) -> None:
    figure = Figure(figsize=(11, 6.4), layout="constrained")
    solvers = {"known Q": known_noise, "trained on 40 samples": trained_noise,
               "Q estimated": estimated_noise("low_rank"), "as if white": estimated_noise("white")}
    sweeps = (("snr_db", range(-15, 21, 5), "SNR (dB), with 100 snapshots"),
              ("snapshots", (1, 3, 10, 30, 100, 300, 1000), "snapshots, at 0 dB"))
    for (errors, supports), (key, values, label) in zip(figure.subplots(2, 2).T, sweeps):
        for name, solver in solvers.items():
            found = np.array([outcomes(solver, scaled(40, trials), **{**LOW_RANK, key: value})
                              for value in values])
            errors.plot(values, np.median(found[:, 0], axis=1), marker=".", label=name)
            supports.plot(values, 100 * found[:, 1].mean(axis=1), marker=".")
        scale = "log" if key == "snapshots" else "linear"
        errors.set(xlabel=label, ylabel="median error (dB)", xscale=scale)
        supports.set(xlabel=label, ylabel="right support (%)", xscale=scale, ylim=(-3, 103))
    figure.axes[0].legend()
    figure.suptitle("3 of 40 atoms from 20 rows, in noise of rank 5 and a floor")
    figure.savefig(folder / "sparse_recovery.png", dpi=90)


def ranks_found(rule: str, rank: int, snapshots: int, trials: int, rows: int = 20) -> Matrix:
    """For noise with `rank` directions 20 dB over its floor."""
    amplitudes = np.where(np.arange(rows) < rank, 10, 1)[:, None]
    draws = (amplitudes * gaussian(np.random.default_rng(seed), rows, snapshots)
             for seed in range(trials))
    return np.array([estimate_order(np.linalg.eigvalsh(x @ x.conj().T), snapshots, rule)
                     for x in draws])


def draw_ranks(folder: Path, trials: float) -> None:
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    means, *transitions = figure.subplots(1, 3)
    ranks, lengths, count = range(1, 20), range(10, 201, 10), scaled(40, trials)
    for rule in "profile_likelihood", "percent_variance", "mdl":
        found = [ranks_found(rule, rank, 100, count).mean() for rank in ranks]
        means.plot(ranks, found, marker=".", label=rule.replace("_", " ").replace("mdl", "MDL"))
    means.set(title="20 rows, 100 snapshots", xlabel="true rank", ylabel="mean estimate",
              xticks=ranks[::3], yticks=ranks[::3])
    means.legend()
    for axes, rule in zip(transitions, ("profile_likelihood", "percent_variance")):
        right = [[100 * np.mean(ranks_found(rule, rank, length, count) == rank)
                  for length in lengths] for rank in ranks]
        shades = axes.pcolormesh(lengths, ranks, right, vmin=0, vmax=100)
        axes.set(title=rule.replace("_", " ").capitalize(), xlabel="snapshots", ylabel="true rank",
                 yticks=ranks[::3])
    figure.colorbar(shades, label="right (%)")
    figure.savefig(folder / "noise_rank.png", dpi=90)
