# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace info."""

import hashlib
import json
from argparse import Namespace
from datetime import datetime, timezone
from typing import Any, Iterator, Optional

from .. import subspace_python as native
from . import text
from .inputs import Input, open_input
from .pipeline import Pipeline

HEALTH_SAMPLES = 1 << 21
MOST_CHANNELS = 256
HASH_PIECE = 1 << 20


def examine(source: Input, limit: int) -> Optional[native.RunSummary]:
    """What sensing makes of the input's start, if it can run on it."""
    if not 2 <= source.channels <= MOST_CHANNELS:
        return None
    pipeline = Pipeline(source, native.sensing(source.channels), limit)
    summary = pipeline.run()
    if not pipeline.finished:
        raise KeyboardInterrupt
    return summary if summary.bands else None


def usual_state(channel: native.ChannelTally) -> str:
    """Its commonest fault, or "ok" if it never had one."""
    faults = {state: n for state, n in channel.windows_by_state.items() if state != "ok"}
    return max(faults, key=faults.__getitem__, default="ok")


def failed_checksums(source: Input) -> Optional[list[str]]:
    """The names of the files that differ from their SHA-512; None if none is stated."""
    if not source.recording or not source.recording.checksums:
        return None
    failed = []
    for name, path, offset, size, stated in source.recording.checksums:
        digest = hashlib.sha512()
        with open(path, "rb") as file:
            file.seek(offset)
            for done in range(0, size, HASH_PIECE):
                digest.update(file.read(min(HASH_PIECE, size - done)))
        if digest.hexdigest() != stated.lower():
            failed.append(name)
    return failed


def facts(source: Input, summary: Optional[native.RunSummary]) -> dict[str, Any]:
    return {
        "format": source.format, "channel_count": source.channels, "samples": source.samples,
        "sample_rate": source.sample_rate, "frequency_hz": source.frequency,
        "time_s": source.time_s,
        "positions_m": source.array.positions.tolist() if source.array else None,
        "channels": [{"state": usual_state(channel), "delay_samples": channel.last_slip_samples}
                     for channel in summary.channels] if summary else None,
    }


def lines(source: Input, summary: Optional[native.RunSummary], checksum: str) -> Iterator[str]:
    rate, samples = source.sample_rate, source.samples
    length = ("endless" if source.live else "unknown") if samples is None else str(samples)
    if samples and rate:
        length += f" ({samples / rate:.6g} s)"
    rows = [
        ["Format", source.format], ["Channels", str(source.channels)], ["Samples", length],
        ["Sample rate", text.with_prefix(rate, "S/s") if rate else "unknown"],
        ["Frequency", text.with_prefix(source.frequency, "Hz") if source.frequency else "unknown"],
        ["Geometry", "x ahead, y left, z up, in metres:" if source.array else "unknown"],
    ]
    if source.time_s and 0 < source.time_s < 1e11:
        start = datetime.fromtimestamp(source.time_s, timezone.utc)
        rows.insert(-1, ["Start", start.isoformat(" ", "milliseconds")])
    if source.format.startswith("SigMF"):
        rows.insert(-1, ["Checksum", checksum])
    yield source.name
    yield from text.table(rows)
    for index, position in enumerate(source.array.positions.tolist() if source.array else []):
        yield f"  {index:5}" + "".join(f"{length + 0.0:11.4f}" for length in position)
    if summary:
        yield f"\nHealth, from the first {summary.columns[-1].sample_end} samples:"
        yield from (f"  {line}" for line in text.health_lines(summary))
    else:
        yield f"\nHealth is unknown: it takes 2 to {MOST_CHANNELS} channels and a frame of samples."


def run(options: Namespace) -> None:
    source = open_input(options)
    limit = options.duration.samples(source.sample_rate) if options.duration else HEALTH_SAMPLES
    summary = examine(source, limit)
    failed = failed_checksums(source)
    verdict = "none stated" if failed is None else "MISMATCH" if failed else "ok"
    if options.json:
        print(json.dumps({**facts(source, summary),
                          "checksum_ok": None if failed is None else not failed}))
    else:
        print(*lines(source, summary, verdict), sep="\n")
    if failed:
        raise ValueError(f"{', '.join(failed)} does not match its SHA-512 checksum: it has been "
                         "damaged or changed")
