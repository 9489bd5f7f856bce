# SPDX-License-Identifier: GPL-3.0-or-later
"""The part of the display that scrolls: the count and the occupancy map."""

from collections import deque

import numpy as np
import pyqtgraph as pg

from ..drawing import OCCUPANCY_COLOURS, SOURCE_COLOUR, band_axis, occupancy_image, time_axis
from ..subspace_python import RunSummary
from .panels import make_still

COLUMNS_PER_REFRESH = 4
KEPT_COLUMNS = 1200


class TimelinePanel(pg.GraphicsLayoutWidget):
    """About the last half minute. Where windows share a column, it shows their largest count."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self._count_plot = self.addPlot(0, 0, title="Emitters", labels={"left": "Count"})
        self._map_plot = self.addPlot(1, 0, title="Occupancy")
        self.addLabel(" ".join(
            f'<span style="background: {colour}">{"&nbsp;" * 4}</span> {name}&nbsp;&nbsp;'
            for name, colour in OCCUPANCY_COLOURS.items()), 2, 0,
            size="12px")  # a wider legend would push the newest windows out of view
        for plot in (self._count_plot, self._map_plot):
            make_still(plot)
            plot.getAxis("left").setWidth(64)
            for side in ("left", "bottom"):
                plot.getAxis(side).enableAutoSIPrefix(False)
        self._count_plot.showGrid(y=True, alpha=0.2)
        self._count = self._count_plot.plot(pen=pg.mkPen(SOURCE_COLOUR, width=2), antialias=False)
        self._map = pg.ImageItem()
        self._map_plot.addItem(self._map)
        self._channels = channels
        self._history: deque[tuple[int, int, np.ndarray, np.ndarray, int]] = deque(
            maxlen=KEPT_COLUMNS)
        self.count = 0

    def extend(self, summary: RunSummary) -> None:
        columns = summary.columns
        if self._history and columns[0].sample_end < self._history[-1][1]:
            self._history.clear()  # the flowgraph started again
        step = -(-len(columns) // COLUMNS_PER_REFRESH)
        for first in range(0, len(columns), step):
            group = columns[first:first + step]
            counts = np.max([column.counts for column in group], axis=0)
            occupied = np.max([column.occupied for column in group], axis=0)
            total = max(column.emitters for column in group)
            if self._history and self._history[-1][1] == columns[0].sample_end:
                # The last refresh fell between two bands of one window.
                _, _, earlier_counts, earlier_occupied, earlier_total = self._history.pop()
                total = max(total, earlier_total)
                counts = np.maximum(counts, earlier_counts)
                occupied = np.maximum(occupied, earlier_occupied)
            self._history.append(
                (group[0].sample_start, group[-1].sample_end, counts, occupied, total))
        self._draw(summary)

    def _draw(self, summary: RunSummary) -> None:
        starts, ends, counts, occupied, totals = (np.array(part) for part in zip(*self._history))
        time = time_axis(summary.sample_rate)
        edges = np.append(starts[0], ends) * time.step
        self.count = int(totals[-1])
        top = max(int(totals.max()), min(3, self._channels - 1))
        self._count.setData(edges, totals, stepMode="center")
        self._count_plot.setTitle(f"Emitters: {self.count}")
        self._count_plot.setRange(xRange=edges[[0, -1]], yRange=(-0.2, top + 0.4), padding=0)
        self._count_plot.getAxis("left").setTickSpacing(levels=[(1 + top // 8, 0)])

        bands = counts.shape[1]
        image = occupancy_image(starts[0], list(ends), counts, occupied)
        self._map.setImage(image.repeat(2, axis=1), levels=(0, 255))  # one row would not be drawn
        if len(summary.bands) >= bands:
            axis = band_axis(summary, bands)
            low, height = axis.origin - axis.step / 2, bands * axis.step
            self._map_plot.setLabel("left", axis.label)
            self._map_plot.setYRange(low, low + height, padding=0)
        low, high = self._map_plot.viewRange()[1]
        self._map.setRect(edges[0], low, edges[-1] - edges[0], high - low)
        self._map_plot.setXRange(edges[0], edges[-1], padding=0)
        for plot in (self._count_plot, self._map_plot):
            plot.setLabel("bottom", time.label)
