# SPDX-License-Identifier: GPL-3.0-or-later
"""Helpers for tests that run flowgraphs."""

import threading
import time

import numpy as np
import pmt
from gnuradio import blocks, gr


def feed(graph, samples, block, tags=(), chunk=None):
    """Connects each row of `samples` to an input of `block`, at most `chunk` samples a call."""
    for port, row in enumerate(samples):
        source = blocks.vector_source_c(np.asarray(row, np.complex64), False, 1, list(tags))
        if chunk:  # a source with tags sends all its samples at once
            limiter = blocks.copy(gr.sizeof_gr_complex)
            limiter.set_max_noutput_items(chunk)
            graph.connect(source, limiter)
            source = limiter
        graph.connect(source, (block, port))


def collect(graph, block, port=0):
    """A sink for the raw items of an output."""
    sink = blocks.vector_sink_b(block.output_signature().sizeof_stream_item(port), 1)
    graph.connect((block, port), sink)
    return sink


def sender(graph, block, port):
    """A function that sends a message to a block's port; hierarchical blocks have no `_post`."""
    source = gr.basic_block("sender", [], [])
    source.message_port_register_out(pmt.intern("out"))
    graph.msg_connect(source, "out", block, port)
    return lambda value: source.message_port_pub(pmt.intern("out"), pmt.to_pmt(value))


def wait_until(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"still not so after {timeout} s"
        time.sleep(0.002)


def run(graph, timeout=30):
    """Runs to the end, and fails if the graph stalls."""
    graph.start()
    waiter = threading.Thread(target=graph.wait, daemon=True)
    waiter.start()
    waiter.join(timeout)
    if waiter.is_alive():
        graph.stop()
        raise AssertionError(f"the flowgraph did not finish in {timeout} s")
