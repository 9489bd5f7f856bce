# SPDX-License-Identifier: GPL-3.0-or-later
"""The panels that scroll with the air: the spectrum over its waterfall, and the bearings."""

from typing import Any, Callable, Iterator, Optional

import numpy as np
import pyqtgraph as pg

from ..drawing import SOURCE_COLOUR
from ..subspace_python import AirView
from .colours import UNTRUSTED, bearing_colour
from .panels import make_still
from .roster import Entry, Signal

STEP_SECONDS = 0.1
COLUMNS = 600
FULL_BRIGHTNESS_DB = 30


def scroll(image: np.ndarray, steps: int) -> np.ndarray:
    """Makes room at index 0 of the first axis, and returns that room."""
    steps = min(steps, len(image))
    image[steps:] = image[:len(image) - steps]
    return image[:max(steps, 1)]


def highest_in_columns(levels: np.ndarray) -> np.ndarray:
    """So that a narrow carrier is not lost between two pixels."""
    return np.maximum.reduceat(levels, np.arange(COLUMNS) * len(levels) // COLUMNS)


def columns_of(coloured: list[tuple[Signal, Optional[float]]], lowest: float,
               rate: Optional[float]) -> Iterator[tuple[np.ndarray, float]]:
    """Narrow signals come last, to lie on top. Those on the same frequencies share them out."""
    sharing: dict[range, list[float]] = {}
    for signal, bearing in coloured:
        edges = (np.array([signal.low, signal.high]) - lowest) / rate if rate else np.array([0, 1])
        first, last = np.clip(edges * COLUMNS, 0, COLUMNS - 1).astype(int)
        if bearing is not None:
            sharing.setdefault(range(first, last + 1), []).append(bearing % 360)
    for columns in sorted(sharing, key=len, reverse=True):
        yield from zip(np.array_split(columns, len(sharing[columns])), sorted(sharing[columns]))


class WaterfallPanel(pg.GraphicsLayoutWidget):
    """Brightness is the level, and colour the bearing. What has no trusted bearing is grey."""

    ROWS = 150

    def __init__(self, choose: Callable[[float, float], None]) -> None:
        """`choose` gets the offset of a click, and by how much it may have missed, in Hz."""
        super().__init__()
        self.ci.setContentsMargins(2, 4, 8, 0)
        self.ci.setSpacing(0)
        self._spectrum_plot = self.addPlot(0, 0, labels={"left": "dB"})
        self.plot = self.addPlot(1, 0, labels={"left": "Seconds ago"})
        self._spectrum_plot.hideAxis("bottom")
        self._spectrum_plot.showGrid(y=True, alpha=0.2)
        for row, (plot, stretch) in enumerate([(self._spectrum_plot, 2), (self.plot, 5)]):
            make_still(plot)
            plot.getAxis("left").setWidth(46)
            self.ci.layout.setRowStretchFactor(row, stretch)
        self.plot.getAxis("bottom").enableAutoSIPrefix(False)
        self.plot.getAxis("left").setTickSpacing(levels=[(5, 0)])
        self._spectrum_plot.getAxis("left").setTickSpacing(levels=[(20, 0)])
        self.plot.invertY()
        self.plot.setYRange(0, self.ROWS * STEP_SECONDS, padding=0)
        self._curve = self._spectrum_plot.plot(pen=SOURCE_COLOUR, antialias=False)
        self._tuned = pg.LinearRegionItem(movable=False, brush="#f0962b50", pen="#f0962b")
        self._tuned.hide()
        self._spectrum_plot.addItem(self._tuned)
        self.pixels = np.zeros((self.ROWS, COLUMNS, 3), np.uint8)
        self._image = pg.ImageItem(axisOrder="row-major")
        self.plot.addItem(self._image)
        self._band: Optional[tuple[Optional[float], Optional[float]]] = None
        self._top_db = 0.0
        self._choose = choose
        self.scene().sigMouseClicked.connect(self._clicked)

    def _clicked(self, event: Any) -> None:
        centre, rate = self._band or (None, None)
        offset = self.plot.vb.mapSceneToView(event.scenePos()).x() * 1e6 - (centre or 0)
        if rate and abs(offset) <= rate / 2:
            self._choose(offset, rate / 100)

    def mark(self, offset: float, bandwidth: float) -> None:
        centre = (self._band[0] or 0 if self._band else 0) + offset
        self._tuned.setRegion([(centre + side * bandwidth / 2) / 1e6 for side in (-1, 1)])
        self._tuned.show()

    def present(self, view: AirView, coloured: list[tuple[Signal, Optional[float]]], steps: int,
                over_noise: bool) -> None:
        """`coloured` has each signal with its bearing, if that is trusted."""
        bins, rate = len(view.spectrum_db), view.sample_rate or 1e6
        if bins == 0:
            return
        if self._band != (view.frequency_hz, view.sample_rate):
            self._band = view.frequency_hz, view.sample_rate
            self.pixels[:] = 0
            step = 10 ** np.floor(np.log10(rate / 4e6))
            step *= next(factor for factor in (1, 2, 5, 10) if rate / 1e6 / step / factor <= 8)
            self.plot.getAxis("bottom").setTickSpacing(levels=[(step, 0)])
            self.plot.setLabel("bottom", "Frequency (MHz)" if view.frequency_hz else "Offset (MHz)"
                               if view.sample_rate else "Offset (share of the sample rate)")
        levels = highest_in_columns(np.nan_to_num(view.spectrum_db, neginf=-200))
        levels -= 0 if over_noise else np.percentile(levels, 25)
        lowest = -(bins // 2 + 0.5) * rate / bins
        left, width = ((view.frequency_hz or 0) + lowest) / 1e6, rate / 1e6
        self._top_db = max(self._top_db - 0.1, float(levels.max()) + 3, 20)
        self._curve.setData(left + width * (np.arange(COLUMNS) + 0.5) / COLUMNS, levels)
        self._spectrum_plot.setRange(xRange=(left, left + width),
                                     yRange=(-4, 10 * np.ceil(self._top_db / 10)), padding=0)
        self.plot.setXRange(left, left + width, padding=0)

        brightness = np.clip(levels / FULL_BRIGHTNESS_DB, 0, 1)[:, None] ** 0.7
        row = 20 + 170 * brightness * np.ones(3)
        for columns, bearing in columns_of(coloured, lowest, view.sample_rate):
            least = 0.4 if len(columns) < COLUMNS / 4 else 0.1  # a pulse must not flood the band
            row[columns] = (least + (1 - least) * brightness[columns]) * bearing_colour(
                bearing, on_black=True).getRgb()[:3]
        room = scroll(self.pixels, steps)
        room[:] = row if steps else np.maximum(room, row)
        self._image.setImage(self.pixels, autoLevels=False, levels=None)
        self._image.setRect(left, 0, width, self.ROWS * STEP_SECONDS)


class HistoryPanel(pg.PlotWidget):
    """Each emitter's bearing over the last half minute. The chosen one is black."""

    STEPS, ROWS = 300, 120

    def __init__(self) -> None:
        super().__init__(labels={"left": "Bearing (°)", "bottom": "Seconds"})
        make_still(self.getPlotItem())
        self.getAxis("left").setTickSpacing(levels=[(90, 0)])
        self.showGrid(y=True, alpha=0.3)
        self.setRange(xRange=(-self.STEPS * STEP_SECONDS, 0), yRange=(-8, 368), padding=0)
        self.pixels = np.full((self.STEPS, self.ROWS, 3), 255, np.uint8)
        self._image = pg.ImageItem()
        self.addItem(self._image)

    def forget(self) -> None:
        self.pixels[:] = 255

    def present(self, entries: list[Entry], chosen: Optional[Entry], true: bool,
                steps: int) -> None:
        room = scroll(self.pixels, steps)
        room[:steps] = 255
        for entry in entries:
            for bearing in entry.bearings(true)[:1] if entry.silent_s == 0 else []:
                colour = bearing_colour(bearing) if entry.trusted else UNTRUSTED.lighter(130)
                row = round(bearing / 360 * self.ROWS)
                room[:, [(row - 1) % self.ROWS, row % self.ROWS]] = (
                    0 if entry is chosen and entry.trusted else colour.getRgb()[:3])
        self._image.setImage(self.pixels[::-1], autoLevels=False, levels=None)
        self._image.setRect(-self.STEPS * STEP_SECONDS, 0, self.STEPS * STEP_SECONDS, 360)
