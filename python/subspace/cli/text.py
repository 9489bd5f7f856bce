# SPDX-License-Identifier: GPL-3.0-or-later
"""Results in words, for people."""

from collections import Counter
from typing import Iterable, Iterator, Optional, Sequence

from ..subspace_python import Arrival, BandTally, BearingTally, RecoveryResult, RunSummary
from .inputs import Input

MOST_BEARINGS = 12


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def with_prefix(value: float, unit: str) -> str:
    factor, prefix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k"))
                           if abs(value) >= pair[0]), (1, ""))
    return f"{value / factor:.9g} {prefix}{unit}"


def share(part: int, whole: int) -> str:
    """Only all is 100 %, and only none is 0 %."""
    percent = round(100 * part / whole)
    if 0 < part < whole and percent in (0, 100):
        return "<1 %" if percent == 0 else ">99 %"
    return f"{percent} %"


def table(rows: Sequence[Sequence[str]], indent: str = "  ") -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        yield indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()


def heading(source: Input) -> str:
    parts = [plural(source.channels, "channel")]
    if source.samples is not None:
        parts.append(plural(source.samples, "sample"))
    if source.sample_rate:
        parts.append(with_prefix(source.sample_rate, "S/s"))
    if source.frequency:
        parts.append(with_prefix(source.frequency, "Hz"))
    return f"{source.name}: {', '.join(parts)}"


def direction(found: BearingTally) -> str:
    if not found.latest.paths:
        return f"source {found.latest.id}"
    height = f" at elevation {found.elevation_deg:.1f}°" if found.elevation_deg else ""
    return f"azimuth {found.azimuth_deg:+.1f}° ± {found.error_deg:.2g}°{height}"


def band_name(band: int, frequency_hz: Optional[float]) -> str:
    return f"band {band}" + (f" ({with_prefix(frequency_hz, 'Hz')})" if frequency_hz else "")


def aliases_text(source: Arrival) -> str:
    """Every direction that it may come from instead."""
    ways = ", ".join(f"{way.azimuth_deg:+.1f}°" + f" at {way.elevation_deg:.0f}°" * (
        way.elevation_deg != source.elevation_deg) for way in source.ambiguities)
    return ways and f"ambiguous with {ways}"


def azimuth_or_aliases(source: Arrival) -> str:
    """With its grating lobes. Those behind the array are left to the summary, for brevity."""
    if not source.paths:
        return f"source {source.id}"
    aliases = {f"{way.azimuth_deg:+.1f}°" for way in source.ambiguities
               if abs(way.azimuth_deg) <= 90}
    bearing = f"{source.azimuth_deg:+.1f}°"
    return " or ".join([bearing, *sorted(aliases - {bearing})])


def change_line(result: RecoveryResult) -> str:
    when = (f"{result.sample_start / result.sample_rate:10.4f} s" if result.sample_rate
            else f"sample {result.sample_start:>9}")
    where = f"{band_name(result.band, result.frequency_hz)}: " if result.bands > 1 else ""
    if result.frames == 0:
        what = "no usable samples"
    elif result.count == 0:
        what = ("more emitters than the array can count" if result.full
                else "a short burst" if result.occupied else "nothing on the air")
    else:
        what = plural(result.count, "emitter") + " or more" * result.full
    if result.sources:
        what += ": " + ", ".join(
            f"{azimuth_or_aliases(source)} ({source.power_db:.0f} dB"
            + ", interferer" * source.interferer + ")" for source in result.sources)
    faults = [f"channel {index} {channel.state.replace('_', ' ')}"
              + (f" by {channel.delay_samples}" if channel.state == "slipped" else "")
              for index, channel in enumerate(result.channels) if channel.state != "ok"]
    if not result.trusted:
        faults.append(f"untrusted: {result.untrusted_reason}: {result.untrusted_remedy}")
    return f"{when}  {where}{what}" + (f"  [{'; '.join(faults)}]" if faults else "")


def counts_text(band: BandTally) -> str:
    by_share = sorted(band.windows_by_count.items(), key=lambda entry: -entry[1])
    parts = [f"{plural(count, 'emitter')} in {share(windows, band.windows)}"
             for count, windows in by_share]
    if band.empty_windows:
        parts.append(f"no usable samples in {share(band.empty_windows, band.windows)}")
    return ", ".join(parts) + f"; occupied in {share(band.occupied_windows, band.windows)}"


def bearing_lines(band: BandTally) -> Iterator[str]:
    bearings = sorted(band.bearings, key=lambda tally: -tally.windows)
    shown = sorted(bearings[:MOST_BEARINGS], key=lambda tally: -tally.power_db)
    yield from table([
        [direction(tally), f"{tally.power_db:5.1f} dB",
         plural(round(tally.paths), "path") if tally.paths else "",
         f"in {share(tally.windows, band.windows)} of windows",
         "interferer" if 2 * tally.interferer_windows > tally.windows else "",
         aliases_text(tally.latest)] for tally in shown])
    if len(bearings) > len(shown):
        yield f"  and {plural(len(bearings) - len(shown), 'rarer direction')}"


def health_lines(summary: RunSummary) -> Iterable[str]:
    lines = []
    for index, channel in enumerate(summary.channels):
        total = sum(channel.windows_by_state.values())
        for state, windows in channel.windows_by_state.items():
            slip = f" by {channel.last_slip_samples} samples" if state == "slipped" else ""
            if state != "ok":
                lines.append(f"Channel {index} is {state.replace('_', ' ')}{slip} "
                             f"in {share(windows, total)} of windows")
    return lines or [f"All {len(summary.channels)} channels are ok"]


def distrust_tally(summary: RunSummary) -> Counter[str]:
    return sum((Counter(band.windows_by_distrust) for band in summary.bands), Counter())


def summary_lines(summary: RunSummary) -> Iterator[str]:
    bands = summary.bands
    if len(bands) == 1:
        yield f"{plural(bands[0].windows, 'window')}: {counts_text(bands[0])}"
        yield from bearing_lines(bands[0])
    else:
        occupied = [band for band in bands if band.occupied_windows]
        windows = sum(column.windows for column in summary.columns)
        yield f"{plural(windows, 'window')}: {len(occupied)} of {len(bands)} bands occupied"
        for band in occupied:
            yield f"{band_name(band.band, band.frequency_hz)}: {counts_text(band)}"
            yield from bearing_lines(band)
    yield from health_lines(summary)

    total = sum(band.windows for band in bands)
    if skipped := sum(band.skipped_windows for band in bands):
        yield f"Recovery skipped {plural(skipped, 'window')} of {total} to keep up"
    if full := sum(band.full_windows for band in bands):
        yield f"The array is full in {share(full, total)} of windows: there may be more emitters"
    for reason, windows in distrust_tally(summary).most_common():
        yield f"Bearings are untrusted in {share(windows, total)} of windows: {reason}"
