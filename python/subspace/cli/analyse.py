# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace sense and gr-subspace recover."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, Callable, Optional

from .. import subspace_python as native
from . import field, listening, text
from .inputs import Input, array_for, open_input, read_capture, require_channels
from .occupancy import occupancy_map
from .outputs import claim, sigmf_files, write_json
from .pipeline import Pipeline

STANDARD_OUTPUT = Path("-")
MOST_CHANGES_OF_A_FILE = 40
PORTS_FOR_BANDS = 16


def frame_length(options: Namespace, sample_rate: Optional[float]) -> Optional[int]:
    """In samples of one band."""
    if options.window:
        length = options.window.samples(sample_rate) // (options.frames * options.bands)
    elif options.frame_len:
        length = options.frame_len.samples(sample_rate)
        length //= options.bands if options.frame_len.in_seconds else 1
    else:
        return None
    if length >= 1 << 31:
        raise ValueError(f"frame_len is {length}, which is far too long")
    return length


def build_chain(options: Namespace, source: Input, waveforms: int) -> Any:
    settings: dict[str, Any] = dict(
        frame_len=frame_length(options, listening.channel_of(options, source).sample_rate),
        frames=options.frames, bands=options.bands, hop=options.hop,
        averaging=options.averaging or ("sliding" if options.hop else "block"),
        remove_dc=not options.keep_dc, noise=read_capture(options.noise, source),
        false_alarm=options.false_alarm, sample_rate=source.sample_rate,
        frequency=source.frequency, threads=options.threads, calibration=options.calibration,
        realign=not options.no_realign, **listening.tuning(options, source))
    if options.command == "sense":
        return native.sensing(source.channels, **settings)
    # Waveforms need no geometry.
    unplaced = waveforms and not options.array and source.array is None
    return native.recovery(
        native.Array.unplaced(source.channels) if unplaced else array_for(options, source),
        calibrated=options.calibrated, sector=options.sector, elevation=options.elevation,
        training=read_capture(options.train, source), live=source.live,
        waveforms=waveforms, **settings)


def result_files(options: Namespace) -> dict[str, Path]:
    """Where each format of `result_sink` goes."""
    wanted = {"jsonl": STANDARD_OUTPUT if options.json else None, "csv": options.csv,
              "kraken": getattr(options, "kraken_csv", None), "sigmf": options.annotations}
    files = {name: path for name, path in wanted.items() if path}
    if list(files.values()).count(STANDARD_OUTPUT) > 1:
        options.usage_error("only one of --json and the files named - can use standard output")
    return files


def waveform_stems(options: Namespace, channels: int) -> list[str]:
    if options.command == "sense" or not (options.out or options.audio):
        return []
    usual = channels if options.bands == 1 else max(channels, PORTS_FOR_BANDS)
    return [f"{options.out or 'source'}-{port}" for port in range(options.waveforms or usual)]


def waveform_files(options: Namespace, stem: str) -> list[Path]:
    return ((sigmf_files(stem) if options.out else [])
            + ([Path(f"{stem}.wav")] if options.audio else []))


def attach_outputs(pipeline: Pipeline, options: Namespace, source: Input,
                   stems: list[str], station: native.Station) -> None:
    kind = "recovery_result" if pipeline.recovered else "decision"
    for name, path in result_files(options).items():
        sink = native.result_sink(source.channels, kind, path, name, options.force)
        sink.set_station(station, field.array_type(options))
        pipeline.attach(sink)
    for port, stem in enumerate(stems):
        if options.out:
            recorder = native.recording_sink(1, stem, None, source.sample_rate, source.frequency,
                                             options.force)
            recorder.set_station(station)
            pipeline.attach(recorder, 1 + port)
        if options.audio and source.sample_rate:
            pipeline.attach_chain(listening.audio_chain(
                options.audio, source.sample_rate, options.bandwidth or listening.VOICE_CHANNEL_HZ,
                Path(f"{stem}.wav")), 1 + port)
    if server := field.feed_server(options, source, station):
        pipeline.attach(server)


def change_describer(source: Input, station: native.Station,
                     ) -> Callable[[native.RecoveryResult], Optional[str]]:
    """A file's changes are cut short, and left to the summary if there are sub-bands."""
    seen_bands = set()
    told = 0

    def describe(change: native.RecoveryResult) -> Optional[str]:
        nonlocal told
        from_file = source.samples is not None
        if change.bands > 1 and (from_file or not (change.occupied or change.band in seen_bands)):
            return None
        seen_bands.add(change.band)
        told += 1
        if not from_file or told <= MOST_CHANGES_OF_A_FILE:
            return text.change_line(change) + field.change_note(station, change)
        more = "(more changes follow: --json or --plot shows them all)"
        return more if told == MOST_CHANGES_OF_A_FILE + 1 else None

    return describe


def keep_used_waveforms(options: Namespace, summary: native.RunSummary,
                        stems: list[str]) -> list[str]:
    """Removes the files of ports that no source took, and describes the others."""
    used = {port: found for band in summary.bands for port, found in band.last_on_port.items()}
    for port, stem in enumerate(stems):
        for path in waveform_files(options, stem) if port not in used else ():
            path.unlink(missing_ok=True)
    return [f"Wrote {path}: " + (
            f"the source last seen at {found.azimuth_deg:+.1f}°" if found.paths
            else f"source {found.id}")
            for port, found in sorted(used.items())
            for path in waveform_files(options, stems[port]) if path.suffix != ".sigmf-data"]


def too_short(source: Input, options: Namespace) -> ValueError:
    length = f"has {source.samples} samples, which" if source.samples is not None else "ended, and"
    return ValueError(f"{source.name} {length} gave no decision: one needs at least a few samples "
                      "per channel" + " in each band" * (options.bands > 1))


def run(options: Namespace) -> None:
    files = result_files(options)
    for_people = STANDARD_OUTPUT not in files.values()
    source = open_input(options)
    require_channels(source)
    station = field.station_for(options, source)
    heading = text.heading(source) + field.heading_note(station)
    stems = waveform_stems(options, source.channels)
    channel = listening.channel_of(options, source)
    if stems and options.audio:
        listening.check_audio(options, channel)
    chain = build_chain(options, source, len(stems))
    claim([*(path for path in files.values() if path != STANDARD_OUTPUT), options.plot, options.map,
           *(path for stem in stems for path in waveform_files(options, stem))], options.force)

    limit = options.duration and options.duration.samples(source.sample_rate)
    pipeline = Pipeline(source, chain, limit, keep_regions=bool(options.map),
                        decimation=round((source.sample_rate or 1) / (channel.sample_rate or 1)))
    attach_outputs(pipeline, options, channel, stems, station)
    if for_people:
        print(heading, flush=True)
        if channel is not source:
            print(text.heading(channel._replace(name="tuned")), flush=True)
    summary = pipeline.run(change_describer(source, station) if for_people else None)

    notes = [*field.summary_notes(station, summary), *keep_used_waveforms(options, summary, stems)]
    if summary.bands:
        if options.map:
            write_json(options.map, {**occupancy_map(summary), **field.map_keys(station)})
        if options.plot:
            from . import plots
            plots.save(plots.run_picture(summary, pipeline.recovered, heading), options.plot)
        written = [path for path in (*files.values(), options.map, options.plot) if path]
        if for_people:
            print("", *text.summary_lines(summary), *notes, *(f"Wrote {path}" for path in written),
                  sep="\n")
    elif pipeline.finished:
        raise too_short(source, options)
    if not pipeline.finished and source.samples is not None:
        print("gr-subspace: stopped before the end of the input", file=sys.stderr)
        raise KeyboardInterrupt
