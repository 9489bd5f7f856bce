# SPDX-License-Identifier: GPL-3.0-or-later
"""Colours and axes that the saved pictures and the Qt display share."""

from typing import NamedTuple, Optional, Sequence

import numpy as np

from .subspace_python import RunSummary

SOURCE_COLOUR = "#1f6fb4"
INTERFERER_COLOUR = "#d1352b"
GUIDE_COLOUR = "#777777"
OCCUPANCY_COLOURS = {
    "free": "#f4f4f4", "burst": "#b5b5b5", "1": "#1f6fb4", "2": "#f0962b", "3": "#d1352b",
    "4 or more": "#5c1a75",
}


class Axis(NamedTuple):
    """Where a value is drawn: at `origin + step * value`."""

    label: str
    origin: float
    step: float


def time_axis(sample_rate: Optional[float]) -> Axis:
    """Places sample offsets."""
    return Axis("Time (s)", 0, 1 / sample_rate) if sample_rate else Axis("Sample", 0, 1)


def band_axis(summary: RunSummary, bands: int) -> Axis:
    """Places band numbers, as frequencies where the rate is known and the tuning is steady."""
    tallies = summary.bands
    if not summary.sample_rate or len(tallies) != bands:
        return Axis("Band", 0, 1)
    width = summary.sample_rate / bands / 1e6
    if tallies[0].frequency_hz is None:
        return Axis("Offset (MHz)", -(bands // 2) * width, width)
    return Axis("Frequency (MHz)", tallies[0].frequency_hz / 1e6, width)


def occupancy_image(start: int, ends: Sequence[int], counts: np.ndarray,
                    occupied: np.ndarray) -> np.ndarray:
    """RGB [time, bands] on an even grid from `start` to the last of the columns' `ends`."""
    palette = np.array([list(bytes.fromhex(colour[1:])) for colour in OCCUPANCY_COLOURS.values()],
                       np.uint8)
    levels = np.where(counts > 0, np.minimum(counts, len(palette) - 2) + 1, occupied)
    points = max(2 * len(ends), 512)
    times = start + (np.arange(points) + 0.5) * (ends[-1] - start) / points
    return palette[levels[np.searchsorted(ends, times)]]
