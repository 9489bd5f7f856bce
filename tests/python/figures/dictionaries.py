# SPDX-License-Identifier: GPL-3.0-or-later
"""Random sparse problems in low-rank or unequal noise, and the yardsticks for their solutions."""

from typing import Any

import numpy as np

from .jammed import Matrix, gaussian


class Problem:
    """y = dictionary @ x + noise, with Gaussian atoms of unit length and x of unit variance.

    The noise has `noise_rank` random directions whose powers spread over 10 dB, and a white floor
    at `floor_db` from the signal's power a row. Rank 0 stands for independent rows whose powers
    spread over 30 dB.
    """

    def __init__(
        self,
        random: np.random.Generator,
        shape: tuple[int, int] = (50, 100),
        active: int = 10,
        noise_rank: int = 25,
        snr_db: float = 0,
        snapshots: int = 1,
        floor_db: float = -np.inf,
        shared: bool = True,
    ) -> None:
        rows, atoms = shape
        self.random = random
        self.dictionary = gaussian(random, rows, atoms)
        self.dictionary /= np.linalg.norm(self.dictionary, axis=0)
        self.x = np.zeros((atoms, snapshots), complex)
        support = random.choice(atoms, active, replace=False)
        for snapshot in self.x.T:
            snapshot[support] = gaussian(random, active)
            support = support if shared else random.choice(atoms, active, replace=False)

        if noise_rank:
            basis = np.linalg.qr(gaussian(random, rows, noise_rank))[0]
            powers = 10 ** random.uniform(0, 1, noise_rank)
        else:
            basis, powers = np.eye(rows), 10 ** random.uniform(0, 3, rows)
        powers *= active / 10 ** (snr_db / 10) / powers.sum()
        floor = np.sqrt(active / rows * 10 ** (floor_db / 10))
        self.noise_root = np.hstack([basis * np.sqrt(powers), floor * np.eye(rows)])
        self.noise_covariance = self.noise_root @ self.noise_root.conj().T
        self.y = self.dictionary @ self.x + self.noise(snapshots)

    def noise(self, snapshots: int) -> Matrix:
        return self.noise_root @ gaussian(self.random, self.noise_root.shape[1], snapshots)

    def error_db(self, x: Any) -> float:
        return float(10 * np.log10(np.sum(abs(x - self.x) ** 2) / np.sum(abs(self.x) ** 2) + 1e-30))

    def finds_support(self, x: Any) -> float:
        """The share of snapshots whose largest entries are the true ones."""
        truth = self.x != 0
        size = abs(x) if np.ptp(truth * 1, axis=1).any() else np.linalg.norm(x, axis=1)[:, None]
        weakest_true = np.where(truth, size, np.inf).min(0)
        return float(np.mean(weakest_true > np.where(truth, 0, size).max(0)))

    def genie(self) -> Matrix:
        """The least mean square estimate from the true support and noise."""
        x = np.zeros_like(self.x)
        for found, truth, y in zip(x.T, self.x.T, self.y.T):
            atoms = self.dictionary[:, truth != 0]
            covariance = atoms @ atoms.conj().T + self.noise_covariance + 1e-10 * np.eye(len(y))
            found[truth != 0] = atoms.conj().T @ np.linalg.solve(covariance, y)
        return x
