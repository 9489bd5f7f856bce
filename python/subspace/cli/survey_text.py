# SPDX-License-Identifier: GPL-3.0-or-later
"""A survey in words, for people."""

from collections import Counter
from typing import Callable, Iterator, Optional

from ..subspace_python import EmitterSummary, Station, Transmission, survey_block
from .field import place_note, true_bearings
from .inputs import Input
from .text import plural, share, table, with_prefix

FEWEST_SAMPLES = 256


def rounded(value: float, unit: str, digits: int = 3) -> str:
    return with_prefix(float(f"{value:.{digits}g}"), unit)


def place(hertz: float, is_offset: bool) -> str:
    return f"{hertz / 1e3:+.1f} kHz" if is_offset else f"{hertz / 1e6:.4f} MHz"


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def bearing(heard: Transmission) -> str:
    """With the grating lobes ahead of the array."""
    if heard.azimuth_deg is None:
        return ""
    others = sorted({f" or {way.azimuth_deg:+.0f}°" for way in heard.ambiguities
                     if abs(way.azimuth_deg) <= 90})
    return (f"{heard.azimuth_deg:+6.1f}° ± {heard.error_deg:.1f}°" + "".join(others)
            + " ?" * (not heard.trusted))


def newcomer_describer(station: Station) -> Callable[[Transmission], Optional[str]]:
    """A line for the first transmission of each emitter."""
    next_emitter = 0

    def describe(heard: Transmission) -> Optional[str]:
        nonlocal next_emitter
        if heard.emitter < next_emitter:
            return None
        next_emitter = heard.emitter + 1
        where = place(heard.frequency_hz or heard.offset_hz, heard.frequency_hz is None)
        return (f"{heard.sample_start / heard.sample_rate:10.3f} s  emitter {heard.emitter}: "
                f"{where}, {rounded(heard.bandwidth_hz, 'Hz', 2)} wide, {heard.snr_db:.0f} dB  "
                f"{bearing(heard)}").rstrip() + place_note(
                    station, heard.time_s, heard.duration_s, [heard.azimuth_deg])

    return describe


def emitter_row(emitter: EmitterSummary, samples: int) -> list[str]:
    heard = emitter.clearest
    is_offset = heard.frequency_hz is None
    where = place(heard.frequency_hz or heard.offset_hz, is_offset)
    if emitter.highest_hz - emitter.lowest_hz > heard.bandwidth_hz:
        lowest = place(emitter.lowest_hz, is_offset).split()[0]
        where = f"{lowest} to {place(emitter.highest_hz, is_offset)}"
    each = duration(emitter.samples_on / emitter.transmissions / heard.sample_rate)
    return [str(heard.emitter), where, rounded(heard.bandwidth_hz, "Hz"), bearing(heard),
            f"{heard.snr_db:3.0f} dB", f"{emitter.transmissions} × {each}",
            f"{emitter.first_sample / heard.sample_rate:.2f} to "
            f"{emitter.end_sample / heard.sample_rate:.2f} s",
            share(min(emitter.samples_on, samples), samples)]


def summary_lines(block: survey_block, source: Input,
                  station: Optional[Station] = None) -> Iterator[str]:
    emitters = sorted(block.emitters(), key=lambda emitter: emitter.lowest_hz)
    count = sum(emitter.transmissions for emitter in emitters)
    length = duration(block.samples() / (source.sample_rate or 1))
    yield (f"{plural(len(emitters), 'emitter')} and {plural(count, 'transmission')} in {length}"
           if emitters else f"Nothing on the air in {length}")
    rows = [["emitter", "frequency", "bandwidth", "bearing", "SNR", "transmissions", "heard",
             "on the air"], *(emitter_row(emitter, block.samples()) for emitter in emitters)]
    located = any(emitter.clearest.paths for emitter in emitters)
    if located and station and station.placed and not station.moves:
        rows[0].insert(4, "true")
        for row, emitter in zip(rows[1:], emitters):
            row.insert(4, true_bearings(station.at(), [emitter.clearest.azimuth_deg]))
    if emitters:
        yield from table(rows if located else [row[:3] + row[4:] for row in rows])
    if spurs := sorted(block.spurs()):
        yield (f"Left out as the receiver's own: {plural(len(spurs), 'spur')} at "
               + ", ".join(f"{round(spur / 1e3, 1) + 0.0:+.1f}" for spur in spurs[:12])
               + ", …" * (len(spurs) > 12) + " kHz")
    doubts = Counter((heard.untrusted_reason, heard.untrusted_remedy)
                     for heard in (emitter.clearest for emitter in emitters) if not heard.trusted)
    for (reason, remedy), _ in doubts.most_common():
        yield f"{'? marks an untrusted bearing' if located else 'No bearings'}: {reason}: {remedy}"
