# SPDX-License-Identifier: GPL-3.0-or-later
"""How well the count does, beside MDL and KrakenSDR's rule, as pictures and Markdown tables."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from gnuradio.subspace import Array, Emitter, Scene, estimate_order, sense
from . import averaging
from .tables import scaled, table, write_tables

SCENARIOS = (
    "ideal burst:5 jam:5 imp:16 tail agc gain:3 noise:3 dc col:4 col:16 iq:35 range corr:1 multi "
    "echo echo:1000 doppler duty:10 dead skew all"
).split()
SIZES = (4, 2), (5, 2), (8, 3), (16, 3)  # channels, sources

Rule = Callable[[np.ndarray, Scene], int]


def eigenvalues(x: np.ndarray) -> np.ndarray:
    x = x.astype(complex)
    return np.linalg.eigvalsh(x @ x.conj().T)[::-1]


def default_rule(x: np.ndarray, _scene: Scene) -> int:
    return sense(x)[0].count


def calibrated_rule(x: np.ndarray, scene: Scene) -> int:
    return sense(x, noise=scene.quiet().generate(16 * x.shape[1]))[0].count


def mdl_rule(x: np.ndarray, _scene: Scene) -> int:
    return estimate_order(eigenvalues(x), x.shape[1])


def kraken_rule(x: np.ndarray, _scene: Scene) -> int:
    """An eigenvalue counts if it is 6 dB over the weaker ones and within 12 dB of the first."""
    values = eigenvalues(x)
    return sum(
        value > 10**0.6 * values[j + 1:].mean() and value > 10**-1.2 * values[0]
        for j, value in enumerate(values[:-1])
    )


def percent_right(
    rules: Sequence[Rule], name: str, channels: int, sources: int, trials: int
) -> np.ndarray:
    """For each rule, over fresh scenes of one window each."""
    truth = min(sources, 1) if name.startswith(("multi", "echo")) else sources
    right = np.zeros(len(rules))
    for seed in range(trials):
        scene = Scene.scenario(name, channels, sources, seed)
        x = scene.generate(1024 * channels)
        right += [rule(x, scene) == truth for rule in rules]
    return 100 * right / trials


def percent_found(rule: Rule, channels: int, sources: int, trials: int, snr_db: float) -> float:
    """For equal sources with orthogonal signatures, each `snr_db` at every antenna."""
    right = 0
    for seed in range(trials):
        phases = np.exp(2j * np.pi * np.random.default_rng(seed).uniform(size=channels))
        signatures = phases * np.fft.fft(np.eye(channels))[:sources]
        emitters = [Emitter(power_db=snr_db, signature=row) for row in signatures]
        scene = Scene(Array.ula(channels), emitters, seed=seed)
        right += rule(scene.generate(1024 * channels), scene) == sources
    return 100 * right / trials


def scenario_table(trials: float) -> str:
    def row(name: str) -> list[str]:
        scores = []
        for channels, sources in SIZES:
            rules = [default_rule, mdl_rule, kraken_rule] if channels == 8 else [default_rule]
            count = scaled(2400 / channels, trials)
            empty, busy = (percent_right(rules, name, channels, k, count) for k in (0, sources))
            scores.append([f"{a:.0f} / {b:.0f}" for a, b in zip(empty, busy)])
        return [f"`{name}`", *(cells[0] for cells in scores), *scores[2][1:]]

    sizes = [f"{channels} channels" for channels, _ in SIZES]
    return table(["scenario", *sizes, "MDL, 8", "KrakenSDR, 8"], map(row, SCENARIOS))


def sensitivity(rule: Rule, channels: int, sources: int, trials: int) -> float:
    """The SNR an antenna, in dB, at which 90 % of the counts are right."""
    low, high = -28.0, 6.0
    for _ in range(9):
        middle = (low + high) / 2
        enough = percent_found(rule, channels, sources, trials, middle) >= 90
        low, high = (low, middle) if enough else (middle, high)
    return (low + high) / 2


def sensitivity_table(trials: float) -> str:
    rules = default_rule, calibrated_rule, mdl_rule, kraken_rule
    rows = []
    for n, k in (2, 1), (4, 1), (4, 3), (8, 1), (8, 4), (16, 1):
        levels = [sensitivity(rule, n, k, scaled(800 / n, trials)) for rule in rules]
        rows.append([str(n), str(k), *(f"{db:.1f}" if db < 5.9 else "never" for db in levels)])
    return table(["channels", "sources", "default", "calibrated", "MDL", "KrakenSDR"], rows)


def false_alarm_table(trials: float) -> str:
    def row(channels: int) -> list[str]:
        window = 1024 * channels
        batches = scaled(400 / channels, trials)
        alarms = np.zeros(3, int)
        for seed in range(batches):
            scene = Scene(Array.ula(channels), seed=seed)
            x, noise = scene.generate(200 * window), scene.quiet().generate(16 * window)
            modes = sense(x), *(sense(x, noise=noise, false_alarm=rate) for rate in (1e-2, 1e-3))
            alarms += [sum(decision.occupied for decision in mode) for mode in modes]
        return [str(channels), str(200 * batches), *(f"{a / 200 / batches:.2g}" for a in alarms)]

    heading = ["channels", "decisions", "default", "calibrated, 0.01", "calibrated, 0.001"]
    return table(heading, map(row, (2, 4, 5, 8, 16)))


def unaided_learning_table(trials: float) -> str:
    """What comes of taking as noise the windows that the default mode finds free."""
    def row(snr_db: float) -> list[str]:
        array, counts = Array.ula(8), []
        for seed in range(scaled(40, trials)):
            scene = Scene(array, [Emitter(20, snr_db)], seed=seed)
            past, present = scene.generate(16 * 8192), scene.generate(8192)
            free = not any(decision.occupied for decision in sense(past))
            noise = past if free else None
            after = scene.quiet().generate(8192)
            counts.append([free, *(sense(x, noise=noise)[0].count > 0 for x in (present, after))])
        return [str(snr_db), *(f"{share:.0%}" for share in np.mean(counts, axis=0))]

    heading = ["steady source, dB", "learnt as noise", "then found", "false alarm once it stops"]
    return table(heading, map(row, (-22, -18, -15, -10)))


def draw(folder: Path, trials: float = 1.0) -> None:
    averaging.draw(folder, trials)
    tables = {
        "Percent right, without and with sources": scenario_table,
        "SNR an antenna for 90 % right counts, dB": sensitivity_table,
        "Share of noise-only decisions marked occupied": false_alarm_table,
        "Learning the noise unaided": unaided_learning_table,
    }
    write_tables(folder / "sensing.md", tables, trials)
