# SPDX-License-Identifier: GPL-3.0-or-later
"""Helpers for tests that run flowgraphs."""

import threading

import numpy as np
from gnuradio import blocks


def feed(graph, samples, block, tags=(), chunk=None):
    """Connects each row of `samples` to an input of `block`, at most `chunk` samples a call."""
    for port, row in enumerate(samples):
        source = blocks.vector_source_c(np.asarray(row, np.complex64), False, 1, list(tags))
        if chunk:
            source.set_max_noutput_items(chunk)
        graph.connect(source, (block, port))


def collect(graph, block, port=0):
    """A sink for the raw items of an output."""
    sink = blocks.vector_sink_b(block.output_signature().sizeof_stream_item(port), 1)
    graph.connect((block, port), sink)
    return sink


def run(graph, timeout=30):
    """Runs to the end, and fails if the graph stalls."""
    graph.start()
    waiter = threading.Thread(target=graph.wait, daemon=True)
    waiter.start()
    waiter.join(timeout)
    if waiter.is_alive():
        graph.stop()
        raise AssertionError(f"the flowgraph did not finish in {timeout} s")
