# SPDX-License-Identifier: GPL-3.0-or-later
"""Random scenes of weak sources under multipath jammers, and yardsticks for bearings in them."""

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[Any]


@dataclass(frozen=True)
class Scenario:
    """A half-wavelength line with unit noise, sources of 0 to 10 dB and jammers of 30 to 50 dB."""

    elements: int
    jammers: int
    sources: int
    spacing_deg: float | None = None  # between the sources; else random, and at least 10 degrees
    coherent: bool = False  # whether the first two share a waveform


SCENARIOS = {
    "A": Scenario(8, 1, 2),
    "B": Scenario(8, 2, 3),
    "C": Scenario(16, 2, 3),
    "D": Scenario(8, 1, 2, coherent=True),
    "E": Scenario(16, 2, 3, coherent=True),
    "F": Scenario(8, 1, 2, spacing_deg=5),
    "G": Scenario(8, 1, 2, spacing_deg=8, coherent=True),
}


def gaussian(random: np.random.Generator, *shape: int) -> Matrix:
    return (random.standard_normal(shape) + 1j * random.standard_normal(shape)) / np.sqrt(2)


def line_steering(elements: int, azimuths_deg: Any) -> Matrix:
    return np.exp(1j * np.pi * np.outer(np.arange(elements), np.sin(np.radians(azimuths_deg))))


class Trial:
    """One draw of a scenario: the truth, and as many samples of it as are asked for."""

    def __init__(self, scenario: Scenario, random: np.random.Generator) -> None:
        self.random = random
        self.elements, count = scenario.elements, scenario.sources
        if scenario.spacing_deg:
            offsets = scenario.spacing_deg * (np.arange(count) - (count - 1) / 2)
            self.azimuths = random.uniform(-40, 40) + offsets
        else:
            self.azimuths = random.uniform(-60, 60, count)
            while count > 1 and np.diff(np.sort(self.azimuths)).min() < 10:
                self.azimuths = random.uniform(-60, 60, count)
        self.steering = line_steering(self.elements, self.azimuths)

        # Column j holds the gains of the paths that carry waveform j.
        self.gains = np.diag(10 ** (random.uniform(0, 10, count) / 20)).astype(complex)
        if scenario.coherent:
            self.gains[1, 0] = self.gains[1, 1] * np.exp(2j * np.pi * random.uniform())
            self.gains = np.delete(self.gains, 1, axis=1)
        self.signatures = self.steering @ self.gains

        self.jammers = np.zeros((self.elements, scenario.jammers), complex)
        for jammer in self.jammers.T:
            paths = line_steering(self.elements, random.uniform(-90, 90, 8))
            jammer[:] = paths @ gaussian(random, 8)
            jammer *= 10 ** (random.uniform(30, 50) / 20) / np.sqrt(np.mean(abs(jammer) ** 2))

    def received(self, signatures: Matrix, snapshots: int) -> Matrix:
        waveforms = gaussian(self.random, signatures.shape[1], snapshots)
        return signatures @ waveforms + gaussian(self.random, self.elements, snapshots)

    def samples(self, snapshots: int = 100) -> Matrix:
        return self.received(np.hstack([self.signatures, self.jammers]), snapshots)

    def training(self, snapshots: int = 100) -> Matrix:
        return self.received(self.jammers, snapshots)

    def noise_covariance(self) -> Matrix:
        return self.jammers @ self.jammers.conj().T + np.eye(self.elements)

    def bound_deg(self, snapshots: int = 100) -> Matrix:
        """The stochastic Cramer-Rao bound, for known noise and an unknown source covariance."""
        root = np.linalg.cholesky(self.noise_covariance())
        slope = 1j * np.pi * np.outer(np.arange(self.elements), np.cos(np.radians(self.azimuths)))
        a, d = np.linalg.solve(root, self.steering), np.linalg.solve(root, slope * self.steering)
        d = d - a @ np.linalg.lstsq(a, d, rcond=None)[0]
        ap = a @ self.gains @ self.gains.conj().T
        seen = ap.conj().T @ np.linalg.solve(ap @ a.conj().T + np.eye(self.elements), ap)
        fisher = 2 * snapshots * np.real((d.conj().T @ d) * seen.T)
        return np.degrees(np.sqrt(np.diag(np.linalg.inv(fisher))))

    def errors_deg(self, found: Sequence[float]) -> Matrix:
        """Of the first directions found, one for each true one; 90 for all if some are missing."""
        count = len(self.azimuths)
        if len(found) < count:
            return np.full(count, 90.0)
        errors = np.empty(count)
        errors[np.argsort(self.azimuths)] = np.sort(found[:count]) - np.sort(self.azimuths)
        return abs(errors)

    def sinr_db(self, weights: Matrix | None = None, source: int = 0) -> float:
        """Of a combiner for one source; without one, the best that any can reach."""
        wanted = self.signatures[:, source]
        others = np.delete(self.signatures, source, axis=1)
        rest = others @ others.conj().T + self.noise_covariance()
        w = np.linalg.solve(rest, wanted) if weights is None else weights
        return float(10 * np.log10(abs(np.vdot(w, wanted)) ** 2 / np.vdot(w, rest @ w).real))


def wanted_paths(result: Any) -> list[float]:
    """The azimuths of all paths but the interferers', strongest first."""
    paths = [path for source in result.sources if not source.interferer for path in source.paths]
    return [path.azimuth_deg for path in sorted(paths, key=lambda path: -path.power_db)]


def whitened_music(samples: Matrix, training: Matrix, jammers: int, count: int) -> list[float]:
    """MUSIC after whitening by the trained noise as low rank plus a floor, told both ranks."""
    values, vectors = np.linalg.eigh(training @ training.conj().T)
    values[: len(values) - jammers] = values[: len(values) - jammers].mean()
    whitener = (vectors / np.sqrt(values)).conj().T
    white = whitener @ samples
    return _music_peaks(white @ white.conj().T, count, whitener)[:count]


def smoothed_music(samples: Matrix, training: Matrix, count: int) -> list[float]:
    """MUSIC on forward-backward averages of two subarrays, whitened by training smoothed alike."""

    def smoothed(x: Matrix) -> Matrix:
        covariance = x[:-1] @ x[:-1].conj().T + x[1:] @ x[1:].conj().T
        return covariance + covariance[::-1, ::-1].conj()

    whitener = np.linalg.inv(np.linalg.cholesky(smoothed(training)))
    return _music_peaks(whitener @ smoothed(samples) @ whitener.conj().T, count, whitener)[:count]


_GRID_DEG = np.arange(-90, 90, 0.05)


def _music_peaks(covariance: Matrix, dimension: int, whitener: Matrix) -> list[float]:
    steering = whitener @ line_steering(len(whitener), _GRID_DEG)
    quiet = np.linalg.eigh(covariance)[1][:, :-dimension]
    null = np.sum(abs(quiet.conj().T @ steering) ** 2, 0) / np.sum(abs(steering) ** 2, 0)
    dips = 1 + np.flatnonzero((null[1:-1] < null[:-2]) & (null[1:-1] <= null[2:]))
    return list(_GRID_DEG[dips[np.argsort(null[dips])]])


def score(errors_deg: Matrix, bounds_deg: Matrix) -> tuple[float, float, float]:
    """From a row a trial: percent within 1 degree, percent beyond 5, and the others' RMSE/bound."""
    worst = errors_deg.max(axis=1)
    fine = worst <= 5
    ratio = np.nan
    if fine.any():
        ratio = np.sqrt(np.mean(errors_deg[fine] ** 2) / np.mean(bounds_deg[fine] ** 2))
    return float(100 * np.mean(worst <= 1)), float(100 * np.mean(~fine)), float(ratio)
