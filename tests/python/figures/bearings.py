# SPDX-License-Identifier: GPL-3.0-or-later
"""How well bearings and waveforms come out, as Markdown tables."""
from collections.abc import Callable

import numpy as np

from gnuradio.subspace import Array, find_sources
from .jammed import (SCENARIOS, Matrix, Scenario, Trial, gaussian, score, smoothed_music,
                     wanted_paths, whitened_music)
from .tables import scaled, table
from .trust import through_recovery

Method = Callable[[Trial], list[float]]


def trained(trial: Trial, with_training: bool = True) -> list[float]:
    (result,) = through_recovery(trial.samples(), Array.ula(trial.elements), frame_len=100,
                                 frames=1, training=trial.training() if with_training else None)
    return wanted_paths(result)


def blind(trial: Trial) -> list[float]:
    return trained(trial, False)


def music(trial: Trial) -> list[float]:
    jammers = trial.jammers.shape[1]
    return whitened_music(trial.samples(), trial.training(), jammers, len(trial.azimuths))


def music_with_smoothing(trial: Trial) -> list[float]:
    return smoothed_music(trial.samples(), trial.training(), len(trial.azimuths))


def scenario_score(method: Method, name: str, trials: int) -> tuple[float, float, float]:
    """As `score`. Every method meets the same scenes."""
    scenes = [Trial(SCENARIOS[name], np.random.default_rng(seed)) for seed in range(trials)]
    return score(np.array([scene.errors_deg(method(scene)) for scene in scenes]),
                 np.array([scene.bound_deg() for scene in scenes]))


def scenario_table(trials: float) -> str:
    def row(name: str) -> list[str]:
        scenario = SCENARIOS[name]
        scores = [scenario_score(method, name, scaled(1000, trials))
                  for method in (trained, blind, music, music_with_smoothing)]
        traits = [f"{scenario.spacing_deg}° apart"] * bool(scenario.spacing_deg)
        traits += ["coherent pair"] * scenario.coherent
        sizes = f"{scenario.elements}, {scenario.jammers}, {scenario.sources}"
        return [name, "; ".join([sizes, *traits]), *(f"{hits:.0f}" for hits, _, _ in scores),
                f"{scores[0][2]:.2f}"]

    return table(["scenario", "antennas, jammers, paths", "trained", "blind", "whitened MUSIC",
                  "smoothed MUSIC", "trained RMSE / bound"], map(row, SCENARIOS))


def mismatched(random: np.random.Generator, signature: Matrix, error_db: float) -> Matrix:
    return signature * (1 + 10 ** (error_db / 20) * gaussian(random, len(signature)))


def percent_covered(array: Array, azimuths: tuple[float, float], snr_db: float, error_db: float,
                    trials: int) -> float:
    """How often one source's true bearing lies within twice the error that is reported."""
    covered = 0
    for random in map(np.random.default_rng, range(trials)):
        azimuth = random.uniform(*azimuths)
        signature = 10 ** (snr_db / 20) * mismatched(random, array.steering(azimuth), error_db)
        x = np.outer(signature, gaussian(random, 100)) + gaussian(random, len(array), 100)
        covered += any(abs((found.azimuth_deg - azimuth + 180) % 360 - 180) <= 2 * found.error_deg
                       for found in find_sources(x, array).sources[:1])
    return 100 * covered / trials


COVERAGE_CASES = {
    "line of 8, within 60°": (Array.ula(8), (-60, 60)),
    "line of 8, 70° to 89°": (Array.ula(8), (70, 89)),
    "line of 4, within 60°": (Array.ula(4), (-60, 60)),
    "circle of 5": (Array.uca(5, 0.4), (-180, 180)),
}
COVERAGE_LEVELS = (0, -np.inf), (20, -np.inf), (10, -30), (20, -20)  # SNR and mismatch, in dB


def coverage_table(trials: float) -> str:
    levels = [f"{snr} dB" + f", mismatch {error} dB" * (error > -np.inf)
              for snr, error in COVERAGE_LEVELS]
    return table(["array", *levels], (
        [name, *(f"{percent_covered(*case, *level, scaled(1000, trials)):.0f}"
                 for level in COVERAGE_LEVELS)] for name, case in COVERAGE_CASES.items()))


def sinr_loss_db(snr_db: float, error_db: float, snapshots: int, trials: int) -> float:
    """The median by which one of two sources under an untrained jammer falls short of the best."""
    losses = []
    for random in map(np.random.default_rng, range(trials)):
        scene = Trial(Scenario(8, 1, 2), random)
        steering = mismatched(random, scene.steering[:, 0], error_db)
        scene.signatures[:, 0] = 10 ** (snr_db / 20) * steering
        result = find_sources(scene.samples(snapshots), Array.ula(8))
        best = max(map(scene.sinr_db, result.weights.T), default=-np.inf)
        losses.append(scene.sinr_db() - best)
    return float(np.median(losses))


def sinr_table(trials: float) -> str:
    cases = [(error, snapshots) for error in (-np.inf, -20) for snapshots in (1000, 8192)]
    heading = [f"{snapshots} snapshots" + f", mismatch {error} dB" * (error > -np.inf)
               for error, snapshots in cases]
    return table(["source, dB an antenna", *heading], (
        [str(snr), *(f"{sinr_loss_db(snr, *case, scaled(100, trials)):.1f}" for case in cases)]
        for snr in (0, 10, 20, 30)))
