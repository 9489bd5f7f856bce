# SPDX-License-Identifier: GPL-3.0-or-later
"""The emitters that the display has been told of."""

from dataclasses import dataclass
from typing import Iterable, Optional

from ..subspace_python import AirView, Sighting

KEPT_SECONDS = 60
ON_AIR_SECONDS = 1
MOST_EMITTERS = 300
SAME_DIRECTION_DEG = 5


def frequency_text(hertz: float, is_offset: bool) -> str:
    return f"{hertz / 1e3:+.1f} kHz" if is_offset else f"{hertz / 1e6:.4f} MHz"


@dataclass
class Signal:
    """One sighting, or those of neighbouring bands that came from one direction."""

    seen: Sighting  # the strongest
    low: float  # offsets from the stream's centre, in Hz
    high: float

    def continues(self, other: "Signal") -> bool:
        ours, theirs = self.seen.azimuth_deg, other.seen.azimuth_deg
        alike = (ours is None and theirs is None if ours is None or theirs is None
                 else abs((ours - theirs + 180) % 360 - 180) < SAME_DIRECTION_DEG)
        return alike and other.low <= self.high + 1 and self.low <= other.high + 1


def signals_in(sightings: Iterable[Sighting], join_bands: bool) -> list[Signal]:
    signals: list[Signal] = []
    for seen in sorted(sightings, key=lambda seen: seen.offset_hz or 0):
        centre, reach = seen.offset_hz or 0, (seen.bandwidth_hz or 0) / 2
        new = Signal(seen, centre - reach, centre + reach)
        below = next((old for old in reversed(signals) if join_bands and old.high < new.high
                      and old.continues(new)), None)
        if below is None:
            signals.append(new)
        else:
            below.high = new.high
            below.seen = max(below.seen, seen, key=lambda each: each.power_db)
    return signals


@dataclass(eq=False)
class Entry:
    signal: Signal
    heard_s: float
    centre: Optional[float]  # of the stream, in Hz
    heading: Optional[float]  # of the station, when it was heard
    silent_s: float = 0

    @property
    def on_air(self) -> bool:
        return self.silent_s < ON_AIR_SECONDS

    @property
    def offset(self) -> float:
        return (self.signal.low + self.signal.high) / 2

    @property
    def name(self) -> str:
        return frequency_text((self.centre or 0) + self.offset, self.centre is None)

    @property
    def trusted(self) -> bool:
        return not self.signal.seen.untrusted_reason

    def bearings(self, true: bool) -> list[float]:
        """From 0 to 360: its own, and then those that the array cannot tell from it."""
        seen, turn = self.signal.seen, self.heading if true else 0
        if seen.azimuth_deg is None or turn is None:
            return []
        return [(azimuth + turn) % 360 for azimuth in (seen.azimuth_deg, *seen.other_azimuths_deg)]


class Roster:
    """Each emitter stays for a minute after it was last heard."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._latest: tuple[float, Optional[float]] = (0, None)

    def update(self, view: AirView, signals: list[Signal], clock_s: float,
               heading: Optional[float]) -> None:
        if clock_s < self._latest[0] or abs((view.frequency_hz or 0) - (self._latest[1] or 0)) > 1:
            self.entries.clear()  # the flowgraph started again, or the radio was retuned
        self._latest = clock_s, view.frequency_hz
        by_id = {entry.signal.seen.id: entry for entry in self.entries}
        for signal in sorted(signals, key=lambda signal: signal.seen.id not in by_id):
            entry = by_id.get(signal.seen.id) or next(
                (old for old in self.entries if old.signal.continues(signal)), None)
            if entry is None:
                entry = by_id[signal.seen.id] = Entry(signal, clock_s, view.frequency_hz, heading)
                self.entries.append(entry)
            entry.signal, entry.heard_s, entry.heading = signal, clock_s, heading
        for entry in self.entries:
            entry.silent_s = clock_s - entry.heard_s
        latest_first = sorted(self.entries, key=lambda entry: entry.silent_s)[:MOST_EMITTERS]
        self.entries = sorted((entry for entry in latest_first if entry.silent_s < KEPT_SECONDS),
                              key=lambda entry: (entry.offset, entry.signal.seen.id))

    def on_air(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.on_air]
