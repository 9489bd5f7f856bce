# SPDX-License-Identifier: GPL-3.0-or-later
"""The flowgraph under the commands: an input, an analysis block, and a summary of its results."""

from typing import Any, Callable, Optional

from gnuradio import gr

from .. import subspace_python as native
from .inputs import Input
from .running import Progress, run_graph


def connect_input(graph: gr.top_block, source: Input, sinks: list[Any],
                  limit: Optional[int]) -> None:
    """Feeds one channel to each of `sinks`, and no more than `limit` samples."""
    for port, sink in enumerate(sinks):
        if limit is None:
            graph.connect((source.source, port), sink)
        else:
            from gnuradio import blocks
            graph.connect((source.source, port), blocks.head(gr.sizeof_gr_complex, limit), sink)


class Pipeline:
    def __init__(self, source: Input, chain: "native.sensing | native.recovery",
                 limit: Optional[int] = None, keep_regions: bool = False,
                 decimation: int = 1) -> None:
        self.recovered = isinstance(chain, native.recovery)
        self.finished = False
        self._source = source
        self._chain = chain
        self._decimation = decimation
        self._digest = native.summary_sink(source.channels, self.recovered, keep_regions)
        self._blocks: list[Any] = [source.source, chain, self._digest]
        self._length = min(filter(None, (source.samples, limit)), default=None)
        self._attached: list[list[Any]] = []
        self._graph = gr.top_block()
        connect_input(self._graph, source, [(chain, port) for port in range(source.channels)],
                      limit)
        self._graph.connect(chain, self._digest)

    def attach(self, sink: Any, port: int = 0) -> None:
        self._graph.connect((self._chain, port), sink)
        if hasattr(sink, "failure"):
            self._blocks.append(sink)

    def attach_chain(self, blocks: list[Any], port: int) -> None:
        self._graph.connect((self._chain, port), *blocks)
        self._attached.append(blocks)  # those written in Python must outlive the run

    def run(self, describe: Optional[Callable[[native.RecoveryResult], Optional[str]]] = None,
            ) -> native.RunSummary:
        """Prints what `describe` says of each notable change."""
        progress = Progress(self._length)

        def poll() -> None:
            if describe:
                for line in filter(None, map(describe, self._digest.take_changes())):
                    progress.print(line)
            progress.show(self._digest.samples() * self._decimation)

        try:
            self.finished = run_graph(self._graph, self._blocks, poll)
        finally:
            progress.close()
        return self._digest.take_summary()
