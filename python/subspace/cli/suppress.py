# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace suppress."""

from argparse import Namespace

from gnuradio import gr

from .. import subspace_python as native
from . import text
from .inputs import open_input, require_channels
from .outputs import claim, sigmf_files
from .pipeline import connect_input
from .running import Progress, run_graph


def run(options: Namespace) -> None:
    source = open_input(options)
    require_channels(source)
    block = native.suppress(source.channels, options.bins, options.reference)
    files = sigmf_files(options.out)
    claim(files, options.force)
    sink = native.recording_sink(1, files[0], None, source.sample_rate, source.frequency,
                                 options.force)
    limit = options.duration and options.duration.samples(source.sample_rate)
    graph = gr.top_block()
    connect_input(graph, source, [(block, port) for port in range(source.channels)], limit)
    graph.connect(block, sink)

    print(text.heading(source), flush=True)
    progress = Progress(min(filter(None, (source.samples, limit)), default=None))
    try:
        finished = run_graph(graph, [source.source, block, sink],
                             lambda: progress.show(sink.nitems_read(0)))
    finally:
        progress.close()
    print(f"Wrote {files[0]}")
    if not finished and source.samples is not None:
        raise KeyboardInterrupt
