# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that shows what Survey, Recovery or Sensing finds, in a Qt window."""

import html
from typing import Any, Optional

import pmt
from gnuradio import gr
from PyQt5 import QtCore, QtWidgets

from ..subspace_python import AirView, Station, air_monitor, summary_sink
from .air import AirPanels
from .panels import EigenvaluePanel, HealthPanel, chip
from .roster import frequency_text
from .timeline import TimelinePanel

REFRESH_MS = 100
KINDS = ("recovery_result", "decision", "survey")
ROOMY_SIZE = QtCore.QSize(1240, 680)  # leaves a frame's room on a screen of 1280 by 720


class Relay(gr.basic_block):
    """The display's own message ports."""

    def __init__(self) -> None:
        super().__init__("display_messages", [], [])
        self.status = ""
        self.message_port_register_out(pmt.intern("tune"))
        self.message_port_register_in(pmt.intern("status"))
        self.set_msg_handler(pmt.intern("status"), self.note_status)

    def note_status(self, message: Any) -> None:
        self.status = "" if str(message) == "streaming" else str(message)

    def tune(self, tuning: dict[str, float]) -> None:
        self.message_port_pub(pmt.intern("tune"), pmt.to_pmt(
            {key: float(value) for key, value in tuning.items()}))


class display(gr.hier_block2):
    """Shows output 0 of `recovery`, or with kind="decision" that of `sensing`.

    Survey's messages go to the port "live". The band is then shown from them, and Recovery's
    results as the tuned signal's; with kind="survey" there is no stream input. A click sends a
    dictionary of `freq` (or `offset`) and `bandwidth` from the port "tune". The port "status"
    takes a radio's.

    Put `qwidget()` in a layout. The results are digested in C++ and drawn ten times a second,
    so the display never holds up the flowgraph.
    """

    def __init__(self, channels: int, kind: str = "recovery_result",
                 station: Optional[Station] = None) -> None:
        if kind not in KINDS:
            raise ValueError(f"kind is {kind!r}, but must be one of {', '.join(KINDS)}")
        digest = summary_sink(channels, recovered=kind != "decision")
        nothing = gr.io_signature(0, 0, 0)
        super().__init__("subspace_display",
                         nothing if kind == "survey" else digest.input_signature(), nothing)
        self._digest, self._relay = digest, Relay()
        self._surveyed, self._recovered = air_monitor(channels), air_monitor(channels)
        self._has_survey = False
        self._wire(kind)

        self.eigenvalues = EigenvaluePanel(channels)
        self.health = HealthPanel()
        self.tuned = QtWidgets.QLabel()
        self.status = QtWidgets.QLabel()
        self.timeline = TimelinePanel(channels) if kind == "decision" else None
        self.air = None if self.timeline else AirPanels(station or Station(), self._relay.tune)
        self._widget = QtWidgets.QWidget()
        self._lay_out(kind)

        self._timer = QtCore.QTimer(self._widget)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(REFRESH_MS)
        QtCore.QTimer.singleShot(0, self._make_room)

    def _wire(self, kind: str) -> None:
        if kind != "survey":
            self.connect(self, self._digest)
        if kind == "recovery_result":
            self.connect(self, self._recovered)
        for port, block in (("live", self._surveyed), ("status", self._relay)):
            self.message_port_register_hier_in(port)
            self.msg_connect(self, port, block, port)
        self.message_port_register_hier_out("tune")
        self.msg_connect(self._relay, "tune", self, "tune")

    def _lay_out(self, kind: str) -> None:
        def stack(direction: Any, *parts: tuple[Any, int]) -> Any:
            layout = direction()
            layout.setSpacing(4)
            for part, stretch in parts:
                if isinstance(part, QtWidgets.QGraphicsView):  # each would ask for 480 pixels
                    part.setSizePolicy(*2 * [QtWidgets.QSizePolicy.Policy.Ignored])
                add = layout.addLayout if isinstance(part, QtWidgets.QLayout) else layout.addWidget
                add(part, stretch)
            return layout

        row, column = QtWidgets.QHBoxLayout, QtWidgets.QVBoxLayout
        self.status.setWordWrap(True)
        self.tuned.setWordWrap(True)
        if air := self.air:
            signal = stack(row, (self.eigenvalues, 2),
                           (stack(column, (self.tuned, 0), (self.health, 0)), 3))
            top = stack(row, (air.headline, 1), (air.reference, 0))
            left = stack(column, (top, 0), (air.waterfall, 3), (air.table, 2))
            right = stack(column, (air.compass, 10), (air.history, 5),
                          *[(signal, 4)] * (kind != "survey"))
            whole = stack(column, (stack(row, (left, 3), (right, 2)), 1), (air.warnings, 0),
                          (self.status, 0))
            air.table.setSizePolicy(*2 * [QtWidgets.QSizePolicy.Policy.Ignored])
        else:
            beside = stack(column, (self.eigenvalues, 1), (self.health, 1))
            whole = stack(column, (stack(row, (self.timeline, 3), (beside, 1)), 1),
                          (self.status, 0))
        whole.setContentsMargins(0, 0, 0, 0)
        self.status.hide()
        self._widget.setLayout(whole)
        self._widget.setMinimumSize(780, 440)
        self._widget.setSizePolicy(*2 * [QtWidgets.QSizePolicy.Policy.Expanding])

    def _make_room(self) -> None:
        """GRC opens a small window, and would hide most of the plots behind scroll bars."""
        window: Any = self._widget.window()
        for grid in window.findChildren(QtWidgets.QGridLayout):
            if (index := grid.indexOf(self._widget)) >= 0:  # GRC would give a slider's row as much
                grid.setRowStretch(grid.getItemPosition(index)[0], 100)
        if window.findChildren(QtWidgets.QScrollArea):
            window.resize(window.size().expandedTo(ROOMY_SIZE))

    def qwidget(self) -> QtWidgets.QWidget:
        """The widget that holds all the plots."""
        return self._widget

    def refresh(self) -> None:
        """Draws what has arrived since the last call."""
        self.status.setText(chip(f"Radio: {self._relay.status}", False, wrap=True))
        self.status.setVisible(bool(self._relay.status))
        summary = self._digest.take_summary()
        if columns := summary.columns:
            self.eigenvalues.present(columns[-1])
            self.health.present(summary)
            if self.timeline:
                self.timeline.extend(summary)
        surveyed, recovered = self._surveyed.take_view(), self._recovered.take_view()
        self._has_survey |= surveyed is not None
        view = surveyed if self._has_survey else recovered
        if self.air and view:
            self.air.present(view, self._has_survey)
        if recovered and self._has_survey:
            self._describe_tuned(recovered, any(column.occupied.any() for column in columns))

    def _describe_tuned(self, view: AirView, occupied: bool) -> None:
        assert self.air
        found = [self.air.describe(seen)
                 for seen in sorted(view.sightings, key=lambda seen: -seen.power_db)[:2]]
        where = f" to {frequency_text(view.frequency_hz, False)}" if view.frequency_hz else ""
        otherwise = "bursts too short to count" if occupied else "nothing on the air"
        self.tuned.setText(f"<b>Tuned{where}</b><br>" + html.escape("; ".join(found) or otherwise))
