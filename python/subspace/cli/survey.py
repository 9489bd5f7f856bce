# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace survey."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

from gnuradio import gr

from .. import subspace_python as native
from . import field, survey_text, text
from .inputs import Input, array_for, open_input, require_channels
from .outputs import claim
from .pipeline import connect_input
from .running import Progress, run_graph

STANDARD_OUTPUT = Path("-")


def result_files(options: Namespace) -> dict[str, Path]:
    """Where each format of `result_sink` goes."""
    wanted = {"jsonl": STANDARD_OUTPUT if options.json else None, "csv": options.csv,
              "kraken": options.kraken_csv, "sigmf": options.annotations}
    files = {name: path for name, path in wanted.items() if path}
    if list(files.values()).count(STANDARD_OUTPUT) > 1:
        options.usage_error("only one of --json and the files named - can use standard output")
    return files


def rate_of(source: Input) -> float:
    if not source.sample_rate:
        raise ValueError(f"{source.name} holds no sample rate, which a survey needs: give --rate")
    return source.sample_rate


def build_block(options: Namespace, source: Input) -> native.survey_block:
    placed = options.array or source.array
    return native.survey(
        array_for(options, source) if placed else native.Array.unplaced(source.channels),
        rate_of(source), source.frequency, options.calibration or None, from_air=options.from_air,
        calibrated=options.calibrated, sector=options.sector, elevation=options.elevation,
        realign=not options.no_realign, threads=options.threads, waveform_prefix=options.out,
        overwrite=options.force, keep_picture=bool(options.plot))


def run_survey(source: Input, block: native.survey_block, sinks: Sequence[Any] = (),
               limit: Optional[int] = None,
               describe: Optional[Callable[[native.Transmission], Optional[str]]] = None,
               server: Optional[native.feed_server] = None) -> bool:
    """Prints what `describe` says of each new transmission. Returns False if it was stopped."""
    graph = gr.top_block()
    connect_input(graph, source, [(block, port) for port in range(source.channels)], limit)
    for sink in sinks:
        graph.connect(block, sink)
    if server:
        graph.msg_connect(block, "live", server, "live")
    progress = Progress(min(filter(None, (source.samples, limit)), default=None))

    def poll() -> None:
        if describe:
            for line in filter(None, map(describe, block.take_new())):
                progress.print(line)
        progress.show(block.samples())

    try:
        return run_graph(graph, [source.source, block, *sinks], poll, block.end)
    finally:
        progress.close()


def run(options: Namespace) -> None:
    files = result_files(options)
    for_people = STANDARD_OUTPUT not in files.values()
    source = open_input(options)
    require_channels(source)
    block = build_block(options, source)
    claim([*(path for path in files.values() if path != STANDARD_OUTPUT), options.plot],
          options.force)
    sinks = [native.result_sink(source.channels, "transmission", path, name, options.force)
             for name, path in files.items()]
    station = field.station_for(options, source)
    for sink in sinks:
        sink.set_station(station, field.array_type(options))
    block.set_station(station)
    if station.moves or options.kraken_csv:
        block.report_progress()
    server = field.feed_server(options, source, station)
    heading = text.heading(source) + field.heading_note(station)
    if for_people:
        print(heading, flush=True)
    endless = source.samples is None
    finished = run_survey(source, block, sinks,
                          options.duration and options.duration.samples(source.sample_rate),
                          survey_text.newcomer_describer(station)
                          if for_people and (endless or station.moves) else None, server)

    if finished and block.samples() < survey_text.FEWEST_SAMPLES:
        raise ValueError(f"{source.name} has {text.plural(block.samples(), 'sample')}, but a "
                         f"survey needs at least {survey_text.FEWEST_SAMPLES}")
    if options.plot:
        from . import plots, survey_plot
        plots.save(survey_plot.picture(block, source, heading), options.plot)
    if block.crowded_blocks():
        print("gr-subspace: warning: at times there were too many signals, and the weakest are "
              "missing", file=sys.stderr)
    if for_people:
        written = [f"Wrote {path}" for path in (*files.values(), options.plot) if path]
        if options.out and block.emitters():
            written.append(f"Wrote each transmission as {options.out}-ID.sigmf-meta")
        print("", *survey_text.summary_lines(block, source, station), *written, sep="\n")
    if not finished and not endless:
        print("gr-subspace: stopped before the end of the input", file=sys.stderr)
        raise KeyboardInterrupt
