# SPDX-License-Identifier: GPL-3.0-or-later
"""The three experiments of Santamaria, Scharf, Peterson, Kirby and Francos."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gnuradio.subspace import SubspaceMean, average_subspaces
from .tables import scaled


def noisy_mean(rng: np.random.Generator, k: int, n: int, count: int, snr_db: float) -> SubspaceMean:
    """The mean of `count` perturbed copies of one subspace of dimension k."""
    deviation = np.sqrt(k / n / 10 ** (snr_db / 10) / n / 2)
    perturbations = rng.standard_normal((count, n, 2 * k)).view(complex)
    return average_subspaces(list(np.eye(n, k) + deviation * perturbations))


def nested_mean(dimensions: np.ndarray, n: int = 100) -> SubspaceMean:
    """The mean of the spans of the first columns of the DFT matrix."""
    columns = np.fft.fft(np.eye(n))
    return average_subspaces([columns[:, :dimension] for dimension in dimensions])


def draw(folder: Path, trials: float) -> None:
    rng = np.random.default_rng(1)
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    order, spread, mixed = figure.subplots(1, 3)

    levels = np.arange(-12.5, -5.9, 0.25)
    for k, n in (3, 30), (3, 10), (6, 40), (10, 50):
        repeats = range(scaled(10, trials))
        means = [np.mean([noisy_mean(rng, k, n, 200, snr).order for _ in repeats])
                 for snr in levels]
        order.plot(levels, means, label=f"k = {k}, n = {n}")
    order.set(title="Order from 200 noisy subspaces", xlabel="SNR (dB)", ylabel="mean order")

    repeats = range(scaled(300, trials))
    for snr in -20, -10, -5, 0, 10:
        values = [noisy_mean(rng, 3, 30, 20, snr).spread / 30 for _ in repeats]
        spread.hist(values, np.arange(0, 0.09, 0.0005), density=True, label=f"{snr} dB")
    spread.set(title="Spread of 20 subspaces, k = 3, n = 30", xlabel="v / n", ylabel="density")

    for count in 10, 50, 200:
        orders = [nested_mean(rng.integers(1, 31, count)).order for _ in repeats]
        mixed.hist(orders, np.arange(0.5, 31), density=True, histtype="step", linewidth=1.5,
                   label=f"{count} subspaces")
    mixed.set(title="Dimensions uniform on 1 to 30, n = 100", xlabel="order", ylabel="share")

    for axes in order, spread, mixed:
        axes.legend()
    figure.savefig(folder / "subspace_averaging.png", dpi=90)
