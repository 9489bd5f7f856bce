# SPDX-License-Identifier: GPL-3.0-or-later
"""Pictures of a run."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..drawing import (GUIDE_COLOUR, INTERFERER_COLOUR, OCCUPANCY_COLOURS, SOURCE_COLOUR,
                       band_axis, occupancy_image, time_axis)
from ..subspace_python import RunSummary, SummaryColumn
from .outputs import replacing
from .text import distrust_tally

SPECTRUM_RANGE_DB = 70


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower() or "png", dpi=100)


def over_time(axes: Axes, summary: RunSummary, title: str, label: str) -> np.ndarray:
    """Sets up axes that run along the recording, and returns the columns' edges on them."""
    time = time_axis(summary.sample_rate)
    columns = summary.columns
    edges = time.step * np.array([columns[0].sample_start] + [c.sample_end for c in columns])
    axes.set(title=title, xlabel=time.label, ylabel=label, xlim=edges[[0, -1]])
    return edges


def pooling_note(summary: RunSummary) -> str:
    windows = summary.columns[0].windows
    return f" (largest of every {windows} windows)" if windows > 1 else ""


def draw_count(axes: Axes, summary: RunSummary) -> None:
    edges = over_time(axes, summary, "Emitters" + pooling_note(summary), "Count")
    counts = np.array([column.counts.sum() for column in summary.columns])
    occupied = np.array([column.occupied.any() for column in summary.columns])
    top = max(counts.max(), 2) * 1.3 + 0.2
    axes.stairs(top * occupied, edges, fill=True, color=SOURCE_COLOUR, alpha=0.1, label="occupied")
    axes.stairs(counts, edges, baseline=None, color=SOURCE_COLOUR, linewidth=2, label="counted")
    axes.set_ylim(-0.15, top)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper right", ncol=3)


def draw_statistic(axes: Axes, summary: RunSummary) -> None:
    edges = over_time(axes, summary, "Evidence of a signal" + pooling_note(summary),
                      "Over the threshold (dB)")
    ratios = np.array([column.statistic or np.nan for column in summary.columns])
    axes.stairs(10 * np.log10(ratios), edges, baseline=None, color=SOURCE_COLOUR, linewidth=1.5)
    axes.axhline(0, color=GUIDE_COLOUR, linestyle="--", label="occupied above this line")
    axes.legend(loc="lower right")


def draw_eigenvalues(axes: Axes, summary: RunSummary) -> None:
    edges = over_time(axes, summary, "Eigenvalues of the mean projector", "Eigenvalue")
    for values in np.transpose([column.eigenvalues for column in summary.columns]):
        axes.stairs(values, edges, baseline=None, linewidth=1.5)
    axes.axhline(0.5, color=GUIDE_COLOUR, linestyle="--", label="each above ½ is an emitter")
    axes.set_ylim(-0.05, 1.05)
    axes.legend(loc="center right", framealpha=1)


def draw_bearings(axes: Axes, summary: RunSummary) -> None:
    edges = over_time(axes, summary, "Bearings (bars: ±2 errors)", "Azimuth (degrees)")
    times = (edges[1:] + edges[:-1]) / 2
    found = [(time, source, column.trusted) for time, column in zip(times, summary.columns)
             for source in column.sources if source.paths]
    kinds = {"source": SOURCE_COLOUR, "interferer": INTERFERER_COLOUR, "untrusted": GUIDE_COLOUR}
    marks: dict[str, list[tuple[float, float, float]]] = {kind: [] for kind in kinds}
    for time, source, trusted in found:
        kind = "untrusted" if not trusted else "interferer" if source.interferer else "source"
        marks[kind].append((time, source.azimuth_deg, 2 * source.error_deg))
    for kind, colour in kinds.items():
        if marks[kind]:
            axes.errorbar(*np.transpose(marks[kind]), fmt="x" if kind == "untrusted" else "o",
                          markersize=3, color=colour, label=kind)
    aliases = [(time, way.azimuth_deg) for time, source, _ in found for way in source.ambiguities]
    if aliases:
        axes.plot(*np.transpose(aliases), "o", markersize=3, fillstyle="none", alpha=0.4,
                  color=SOURCE_COLOUR, label="mirror or lobe")
    axes.set(ylim=(-180, 180), yticks=np.linspace(-180, 180, 7))
    axes.grid(alpha=0.3)
    if found:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    for reason, _ in distrust_tally(summary).most_common(1):
        axes.set_title(f"{axes.get_title()}\nUntrusted: {reason}", color=INTERFERER_COLOUR,
                       fontsize="medium")


def draw_spectrum(axes: Axes, columns: list[SummaryColumn], title: str) -> None:
    axes.set(title=title, xlabel="Azimuth (degrees, clockwise)", ylabel="Power (dB)")
    axes.grid(alpha=0.3)
    spectra = [column.spectrum_db for column in columns if column.spectrum_db.size]
    if not spectra:
        axes.text(0.5, 0.5, "no source found", ha="center", transform=axes.transAxes)
        return
    azimuths = np.arange(-180, 181)
    levels = np.max(spectra, axis=0)[azimuths]
    behind = any(abs(source.azimuth_deg) > 90 for column in columns for source in column.sources)
    reach = 180 if behind else 90
    axes.plot(azimuths, levels, color=SOURCE_COLOUR)
    axes.set(xlim=(-reach, reach), xticks=np.linspace(-reach, reach, 7),
             ylim=(max(levels.min(), levels.max() - SPECTRUM_RANGE_DB) - 3, levels.max() + 8))


def draw_occupancy(axes: Axes, summary: RunSummary) -> None:
    columns = summary.columns
    bands = len(columns[0].counts)
    axis = band_axis(summary, bands)
    edges = over_time(axes, summary, "Emitters in each band" + pooling_note(summary), axis.label)
    image = occupancy_image(columns[0].sample_start, [column.sample_end for column in columns],
                            np.array([column.counts for column in columns]),
                            np.array([column.occupied for column in columns]))
    low = axis.origin - axis.step / 2
    axes.imshow(image.swapaxes(0, 1), origin="lower", aspect="auto", interpolation="nearest",
                extent=(edges[0], edges[-1], low, low + bands * axis.step))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.legend(handles=[Patch(facecolor=colour, edgecolor=GUIDE_COLOUR, label=name)
                         for name, colour in OCCUPANCY_COLOURS.items()],
                loc="upper left", bbox_to_anchor=(1, 1))


def run_picture(summary: RunSummary, recovered: bool, title: str) -> Figure:
    bands = len(summary.columns[0].counts)
    panels = [draw_occupancy if bands > 1 else draw_count]
    if recovered:
        panels += [draw_bearings, lambda axes, summary: draw_spectrum(
            axes, summary.columns, "Angular spectrum (peak hold)")]
    elif bands == 1:
        panels += [draw_statistic, draw_eigenvalues]

    # Every band gets at least a pixel, or a narrow emitter could vanish.
    heights = [max(5, bands / 100 + 1.5) if bands > 1 else 2.6] + [2.6] * (len(panels) - 1)
    figure = Figure(figsize=(10, sum(heights) + 0.4), constrained_layout=True)
    figure.suptitle(title.replace("$", r"\$"))
    grid = figure.add_gridspec(len(panels), height_ratios=heights)
    for index, draw in enumerate(panels):
        draw(figure.add_subplot(grid[index]), summary)
    return figure
