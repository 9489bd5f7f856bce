# SPDX-License-Identifier: GPL-3.0-or-later
"""All that the display shows of the air: which emitters, where, and whether to believe it."""

import time
from typing import Callable, Optional

from PyQt5 import QtWidgets

from ..subspace_python import AirView, Sighting, Station
from .compass import Compass
from .panels import chip
from .roster import Entry, Roster, signals_in
from .table import EmitterTable
from .waterfall import STEP_SECONDS, HistoryPanel, WaterfallPanel

NARROWEST_TUNING = 12.5e3  # a voice channel, since a carrier widens when someone speaks
TUNING_MARGIN = 1.25
TABLE_SECONDS = 0.4  # figures that change faster cannot be read
FULL = "the array is full: there may be more emitters than it can count"


class AirPanels:
    def __init__(self, station: Station, tune: Callable[[dict[str, float]], None]) -> None:
        self.station = station
        self.roster = Roster()
        self.waterfall = WaterfallPanel(self._choose_at)
        self.table = EmitterTable(self.choose)
        self.compass = Compass()
        self.history = HistoryPanel()
        self.headline = QtWidgets.QLabel("Waiting for the first results")
        self.warnings = QtWidgets.QLabel()
        self.warnings.setWordWrap(True)
        self.reference = QtWidgets.QComboBox()
        self.reference.addItems(["Relative to the array", "From true north"])
        self.reference.setCurrentIndex(station.placed)
        self.reference.setEnabled(station.placed)
        self.reference.setToolTip("True bearings need a Station")
        self.reference.currentIndexChanged.connect(self.history.forget)
        self._tune = tune
        self._chosen: Optional[Entry] = None
        self._centre: Optional[float] = None
        self._step = 0
        self._true = False
        self._turn = 0.0
        self._table_due = 0.0

    def choose(self, entry: Entry) -> None:
        self._chosen = entry
        self._tune_to(entry.offset, TUNING_MARGIN * (entry.signal.high - entry.signal.low))

    def _choose_at(self, offset: float, slack: float) -> None:
        """The narrowest emitter there, or else that frequency."""
        near = [entry for entry in self.roster.entries
                if entry.signal.low - slack <= offset <= entry.signal.high + slack]
        if near:
            self.choose(min(near, key=lambda entry: max(abs(entry.signal.low - offset),
                                                        abs(entry.signal.high - offset))))
        else:
            self._chosen = None
            self._tune_to(offset, 0)

    def _tune_to(self, offset: float, bandwidth: float) -> None:
        bandwidth = max(bandwidth, NARROWEST_TUNING)
        self.waterfall.mark(offset, bandwidth)
        self._tune({"bandwidth": bandwidth,
                    **({"freq": self._centre + offset} if self._centre else {"offset": offset})})

    def describe(self, seen: Sighting) -> str:
        """As the compass would show it now."""
        if seen.azimuth_deg is None:
            return f"{seen.power_db:.0f} dB"
        return (f"{round(seen.azimuth_deg + self._turn) % 360}°, {seen.power_db:.0f} dB"
                + " (untrusted)" * bool(seen.untrusted_reason))

    def present(self, view: AirView, surveyed: bool) -> None:
        rate = view.sample_rate
        clock_s = (view.sample_start + view.sample_count) / rate if rate else time.monotonic()
        step = round(clock_s / STEP_SECONDS)
        # The display's own pace limits the scrolling, for a recording that is not paced.
        steps = min(max(step - self._step, 0), 10)
        place = self.station.at(view.time_s, view.sample_count / rate if rate else 0)
        wants_true = self.reference.currentIndex() == 1
        true = wants_true and place.heading_deg is not None
        if true != self._true:
            self.history.forget()
        self._step, self._true, self._centre = step, true, view.frequency_hz

        signals = signals_in(view.sightings, join_bands=not surveyed)
        self.roster.update(view, signals, clock_s, place.heading_deg)
        turn = self._turn = (place.heading_deg or 0) * true
        self.waterfall.present(view, [
            (signal, None if signal.seen.untrusted_reason or signal.seen.azimuth_deg is None
             else signal.seen.azimuth_deg + turn) for signal in signals], steps, not surveyed)
        on_air = self.roster.on_air()
        self.compass.present(on_air, true)
        self.history.present(on_air, self._chosen, true, steps)
        if time.monotonic() >= self._table_due:
            self._table_due = time.monotonic() + TABLE_SECONDS
            self.table.present(self.roster.entries, self._chosen, true)
        self.headline.setText(f"<b>Emitters: {len(on_air)}</b> now, "
                              f"{len(self.roster.entries)} in the last minute")

        warnings = sorted({
            f"untrusted: {seen.untrusted_reason}"
            + f" → {seen.untrusted_remedy}" * bool(seen.untrusted_remedy)
            for entry in on_air if (seen := entry.signal.seen).untrusted_reason})[:2]
        warnings += [FULL] * (view.full and not any("more emitters" in each for each in warnings))
        if wants_true and not true:
            warnings.append(f"no {'heading' if place.fix else 'GPS fix'}: bearings are relative")
        self.warnings.setText(" ".join(chip(warning, False, wrap=True) for warning in warnings))
