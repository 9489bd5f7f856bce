# SPDX-License-Identifier: GPL-3.0-or-later
"""The parts of the display that show the latest window."""

import html

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PyQt5 import QtCore, QtWidgets

from ..drawing import GUIDE_COLOUR, INTERFERER_COLOUR, SOURCE_COLOUR
from ..subspace_python import RunSummary, SummaryColumn

pg.setConfigOptions(background="w", foreground="k", antialias=True)

DASHED = pg.mkPen(GUIDE_COLOUR, style=QtCore.Qt.PenStyle.DashLine)


def make_still(plot: pg.PlotItem) -> None:
    """A live plot that the mouse has zoomed looks broken, so the mouse is turned off."""
    plot.setMouseEnabled(False, False)
    plot.setMenuEnabled(False)
    plot.hideButtons()


def polar(azimuth_deg: ArrayLike, radius: ArrayLike) -> tuple:
    """Screen coordinates, with 0 degrees up and azimuth clockwise."""
    angle = np.radians(azimuth_deg)
    return radius * np.sin(angle), radius * np.cos(angle)


class BearingPanel(pg.PlotWidget):
    """The angular spectrum, and each source as a wedge of twice its error to either side."""

    SPECTRUM_RANGE_DB = 60
    MOST_SOURCES = 32

    def __init__(self) -> None:
        super().__init__(title="Bearings ±2 errors (red: interferer)")
        make_still(self.getPlotItem())
        self.setAspectLocked()
        self.hideAxis("left")
        self.hideAxis("bottom")
        self.setRange(xRange=(-1.2, 1.2), yRange=(-1.2, 1.2), padding=0)
        for radius in (1 / 3, 2 / 3, 1):
            self.plot(*polar(np.arange(361), radius), pen="#cccccc")
        for azimuth in range(-150, 181, 30):
            self.plot(*polar([azimuth] * 2, np.array([0, 1])), pen="#e2e2e2")
            label = pg.TextItem(f"{azimuth}°", GUIDE_COLOUR, anchor=(0.5, 0.5))
            label.setPos(*polar(azimuth, 1.11))
            self.addItem(label)
        self._spectrum = self.plot(pen=pg.mkPen(GUIDE_COLOUR))
        self._marks: list[tuple[pg.PlotCurveItem, pg.TextItem]] = []
        self.labels: list[str] = []

    def present(self, column: SummaryColumn) -> None:
        spectrum = column.spectrum_db
        if spectrum.size:
            radius = np.clip(1 + (spectrum - spectrum.max()) / self.SPECTRUM_RANGE_DB, 0, 1)
            self._spectrum.setData(*polar(np.arange(361), np.append(radius, radius[0])))
        self._spectrum.setVisible(spectrum.size > 0)

        sources = sorted(column.sources, key=lambda source: -source.power_db)[:self.MOST_SOURCES]
        sources.sort(key=lambda source: source.azimuth_deg)
        self.labels = [f"{source.azimuth_deg:.1f}°\n{source.power_db:.0f} dB" for source in sources]
        while len(self._marks) < len(sources):
            mark = pg.PlotCurveItem(fillLevel="enclosed"), pg.TextItem(anchor=(0.5, 0.5), fill="w")
            self._marks.append(mark)
            for item in mark:
                self.addItem(item)
        for index, (wedge, label) in enumerate(self._marks):
            wedge.setVisible(index < len(sources))
            label.setVisible(index < len(sources))
        for index, (source, (wedge, label)) in enumerate(zip(sources, self._marks)):
            colour = INTERFERER_COLOUR if source.interferer else SOURCE_COLOUR
            arc = source.azimuth_deg + np.linspace(-1, 1, 64) * min(2 * source.error_deg, 180)
            wedge.setData(*(np.pad(side, 1) for side in polar(arc, 1)),
                          pen=pg.mkPen(colour, width=2), brush=colour + "50")
            label.setText(self.labels[index], colour)
            label.setPos(*polar(source.azimuth_deg, (0.8, 0.52)[index % 2]))


class EigenvaluePanel(pg.PlotWidget):
    """The mean projector's eigenvalues. Those over the line are counted."""

    def __init__(self, channels: int) -> None:
        super().__init__(title="Mean projector (over ½: an emitter)",
                         labels={"left": "Eigenvalue", "bottom": "Index"})
        make_still(self.getPlotItem())
        self.setRange(xRange=(0.4, channels + 0.6), yRange=(0, 1.05), padding=0)
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "½"), (1, "1")]])
        self.getAxis("bottom").setTickSpacing(levels=[(max(1, channels // 8), 0)])
        self._bars = pg.BarGraphItem(x=np.arange(1, channels + 1), height=np.zeros(channels),
                                     width=0.7)
        self.addItem(self._bars)
        self.addLine(y=0.5, pen=DASHED)

    def present(self, column: SummaryColumn) -> None:
        values = column.eigenvalues
        self._bars.setOpts(height=values, brushes=[
            SOURCE_COLOUR if value > 0.5 + 1e-9 else "#b5b5b5" for value in values])


class HealthPanel(QtWidgets.QLabel):
    """Each channel's state, and whether the bearings can be believed."""

    MOST_NAMED_WHEN_OK = 16

    def __init__(self) -> None:
        super().__init__("Waiting for the first window")
        self.setWordWrap(True)

    def present(self, summary: RunSummary) -> None:
        channels = summary.channels
        chips = []
        for index, channel in enumerate(channels):
            slip = f" by {channel.last_slip_samples}" if channel.state == "slipped" else ""
            if channel.state != "ok" or len(channels) <= self.MOST_NAMED_WHEN_OK:
                chips.append(self._chip(f"{index}: {channel.state}{slip}", channel.state == "ok"))
        chips = chips or [self._chip("all ok", True)]
        if summary.untrusted:
            chips.append(self._chip(f"bearings untrusted: {summary.untrusted}", False))
        self.setText("Channels: " + " ".join(chips))

    @staticmethod
    def _chip(text: str, good: bool) -> str:
        colour = "#2b7d3c" if good else INTERFERER_COLOUR
        words = html.escape(f" {text} ").replace(" ", "&nbsp;")
        return f'<span style="color: white; background: {colour}">{words}</span>'
