# SPDX-License-Identifier: GPL-3.0-or-later
"""Fixes as a picture."""

import math
import textwrap
from typing import Sequence

import numpy as np
from matplotlib.figure import Figure

from ..subspace_python import Fix
from .maps import Points, east_and_north, some_lines, title

MOST_NAMED = 12


def picture(outcomes: Sequence[Fix]) -> Figure:
    figure = Figure(figsize=(11, 7), layout="constrained")
    axes = figure.subplots()
    origin = outcomes[0].lines[0][1]

    def columns(points: Points) -> np.ndarray:
        return np.transpose(east_and_north([origin, *points])[1:])

    spots: dict[str, list] = {}
    for index, fix in enumerate(sorted(outcomes, key=lambda fix: bool(fix.reason))):
        colour = "#999999" if fix.reason else f"C{index % 10}"
        for station, start, end in some_lines(fix):
            spots.setdefault(station, []).append(start)
            axes.plot(*columns([start, end]), ":" if fix.reason else "-", color=colour, lw=0.8,
                      alpha=0.6)
        if fix.reason:
            label = textwrap.fill(f"{title(fix)}: no fix, since {fix.reason}", 44)
            axes.plot([], [], ":", color=colour, label=label if index < MOST_NAMED else None)
            continue
        label = (f"{title(fix)}\n{fix.latitude_deg:.5f}, {fix.longitude_deg:.5f} "
                 f"± {fix.error_m:.0f} m")
        axes.fill(*columns(fix.outline), color=colour, alpha=0.3)
        axes.plot(*columns([(fix.latitude_deg, fix.longitude_deg)]), "+", color=colour, ms=14,
                  mew=2, label=label if index < MOST_NAMED else None)
        if fix.mirrors:
            axes.plot(*columns(fix.mirrors), "o", color=colour, mfc="none", label="its mirror")
    for station, points in spots.items():
        axes.plot(*columns(points), "^", color="black", ms=7 if len(set(points)) < 5 else 3)
        axes.annotate(station.replace("$", r"\$"), columns(points)[:, 0], (7, -11),
                      textcoords="offset points")
    axes.set_aspect(1 / max(math.cos(math.radians(origin[0])), 0.01), "datalim")
    axes.ticklabel_format(useOffset=False)
    axes.set(title="Bearings, fixes and their 95 % ellipses", xlabel="Longitude (°)",
             ylabel="Latitude (°)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    return figure
