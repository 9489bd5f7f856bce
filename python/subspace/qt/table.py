# SPDX-License-Identifier: GPL-3.0-or-later
"""The table of emitters."""

from typing import Callable, Optional

from PyQt5 import QtGui, QtWidgets

from .colours import UNTRUSTED, bearing_colour
from .roster import Entry

TITLES = ["Frequency", "Width", "SNR", "Bearing", "Heard", "Note"]


def cells(entry: Entry, true: bool) -> list[str]:
    seen, bearings = entry.signal.seen, entry.bearings(true)
    notes = [f"untrusted: {seen.untrusted_reason}"] * (not entry.trusted)
    notes += [f"or {other:.0f}°" for other in bearings[1:]] + ["interferer"] * seen.interferer
    width = (entry.signal.high - entry.signal.low) / 1e3
    return [entry.name, f"{width:.{int(width < 100)}f} kHz" if width else "",
            f"{seen.power_db:.0f} dB",
            f"{round(bearings[0], 1) % 360:.1f}° ± {max(seen.error_deg, 0.1):.1f}°"
            + " ?" * (not entry.trusted) if bearings else "",
            "now" if entry.on_air else f"{entry.silent_s:.0f} s ago", ", ".join(notes)]


class EmitterTable(QtWidgets.QTableWidget):
    def __init__(self, choose: Callable[[Entry], None]) -> None:
        super().__init__(0, len(TITLES))
        self.setHorizontalHeaderLabels(TITLES)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setAutoScroll(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        metrics, rows = self.fontMetrics(), self.verticalHeader()
        rows.hide()
        rows.setMinimumSectionSize(metrics.height())
        rows.setDefaultSectionSize(metrics.height() + 2)
        for column, widest in enumerate(
                ["8888.8888 MHz", "8888 kHz", "888 dB", "888.8° ± 88.8° ?", "88 s ago"]):
            self.setColumnWidth(column, metrics.horizontalAdvance(widest) + 14)
        self.horizontalHeader().setStretchLastSection(True)
        self._entries: list[Entry] = []
        self.cellPressed.connect(lambda row, _column: choose(self._entries[row]))

    def present(self, entries: list[Entry], chosen: Optional[Entry], true: bool) -> None:
        self._entries = list(entries)
        self.setRowCount(len(entries))
        for row, entry in enumerate(entries):
            ink = QtGui.QColor("black") if entry.on_air else UNTRUSTED
            bearings = entry.bearings(true) if entry.trusted else []
            for column, words in enumerate(cells(entry, true)):
                if self.item(row, column) is None:
                    self.setItem(row, column, QtWidgets.QTableWidgetItem())
                item = self.item(row, column)
                item.setText(words)
                item.setForeground(ink if TITLES[column] != "Bearing"
                                   else bearing_colour(bearings[0]) if bearings else UNTRUSTED)
        if chosen in entries:
            self.selectRow(entries.index(chosen))  # type: ignore[arg-type]
        else:
            self.clearSelection()
