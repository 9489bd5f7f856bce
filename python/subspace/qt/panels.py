# SPDX-License-Identifier: GPL-3.0-or-later
"""The parts of the display that show the latest window."""

import html

import numpy as np
import pyqtgraph as pg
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


def chip(text: str, good: bool, wrap: bool = False) -> str:
    """Words on green or red."""
    colour = "#2b7d3c" if good else INTERFERER_COLOUR
    words = html.escape(text).replace(" ", " " if wrap else "&nbsp;")
    return f'<span style="color: white; background: {colour}">&nbsp;{words}&nbsp;</span>'


class EigenvaluePanel(pg.PlotWidget):
    """The mean projector's eigenvalues. Those over the line are counted."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.setTitle("Mean projector", size="8pt")
        self.getPlotItem().titleLabel.setMaximumHeight(18)
        self.getPlotItem().layout.setRowFixedHeight(0, 18)
        self.setToolTip("Its eigenvalues: each one over ½ is an emitter")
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
    """Each channel's state."""

    MOST_NAMED_WHEN_OK = 8

    def __init__(self) -> None:
        super().__init__("Waiting for the first window")
        self.setWordWrap(True)

    def present(self, summary: RunSummary) -> None:
        channels = summary.channels
        chips = []
        for index, channel in enumerate(channels):
            slip = f" by {channel.last_slip_samples}" if channel.state == "slipped" else ""
            if channel.state != "ok" or len(channels) <= self.MOST_NAMED_WHEN_OK:
                chips.append(chip(f"{index}: {channel.state}{slip}", channel.state == "ok"))
        chips = chips or [chip("all ok", True)]
        self.setText("Channels: " + " ".join(chips))
