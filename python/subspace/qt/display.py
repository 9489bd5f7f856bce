# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that shows sensing or recovery results in a Qt window."""

from typing import Any

from gnuradio import gr
from PyQt5 import QtCore, QtWidgets

from ..subspace_python import summary_sink
from .panels import BearingPanel, EigenvaluePanel, HealthPanel
from .timeline import TimelinePanel

REFRESH_MS = 100


class display(gr.hier_block2):
    """Shows output 0 of `recovery`, or with kind="decision" that of `sensing`.

    Put `qwidget()` in a layout. The results are digested in C++ and drawn ten times a second,
    so the display never holds up the flowgraph.
    """

    def __init__(self, channels: int, kind: str = "recovery_result") -> None:
        if kind not in ("recovery_result", "decision"):
            raise ValueError(f"kind is {kind!r}, but must be one of recovery_result, decision")
        sink = summary_sink(channels, recovered=kind == "recovery_result")
        super().__init__("subspace_display", sink.input_signature(), gr.io_signature(0, 0, 0))
        self.connect(self, sink)
        self._sink = sink

        self.timeline = TimelinePanel(channels)
        self.eigenvalues = EigenvaluePanel(channels)
        self.health = HealthPanel()
        self.bearings = BearingPanel() if kind == "recovery_result" else None

        self._widget = QtWidgets.QWidget()
        self._widget.setMinimumSize(860, 620)
        grid = QtWidgets.QGridLayout(self._widget)
        grid.addWidget(self.timeline, 0, 1, 2, 1)
        if self.bearings:
            grid.addWidget(self.bearings, 0, 0)
        grid.addWidget(self.eigenvalues, 1 if self.bearings else 0, 0, 1 if self.bearings else 2, 1)
        grid.addWidget(self.health, 2, 0, 1, 2)
        plots: list[Any] = [self.timeline, self.eigenvalues, self.bearings]
        for plot in plots if self.bearings else plots[:2]:
            plot.setSizePolicy(*2 * [QtWidgets.QSizePolicy.Policy.Ignored])  # each asks for 480 px
        for index, stretch in enumerate((5, 2)):
            grid.setRowStretch(index, stretch)
            grid.setColumnStretch(index, 1)

        self._timer = QtCore.QTimer(self._widget)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(REFRESH_MS)
        QtCore.QTimer.singleShot(0, self._make_room)

    def _make_room(self) -> None:
        """GRC opens a small window, and would hide most of the plots behind scroll bars."""
        window: Any = self._widget.window()
        for area in window.findChildren(QtWidgets.QScrollArea):
            needed = area.widget().minimumSizeHint() + QtCore.QSize(40, 40)
            window.resize(window.size().expandedTo(needed))

    def qwidget(self) -> QtWidgets.QWidget:
        """The widget that holds all the plots."""
        return self._widget

    def refresh(self) -> None:
        """Draws what has arrived since the last call."""
        summary = self._sink.take_summary()
        columns = summary.columns
        if not columns:
            return
        self.timeline.extend(summary)
        self.eigenvalues.present(columns[-1])
        self.health.present(summary)
        if self.bearings:
            self.bearings.present(columns[-1])
