# SPDX-License-Identifier: GPL-3.0-or-later
"""The KrakenSDR example against a server that keeps a radio's pace."""
import itertools
import time

from gnuradio import subspace

from examples import compiled, running, window
from harness import cpu_seconds
from heimdall import RATE, server, v1_frame

FRAME = 2**20
SECONDS = 60


def run(report):
    report.heading(f"kraken.grc for {SECONDS} s at 5 x 2.4 MS/s, with its display and the server")
    array = subspace.Array.uca(5, 0.25, 433.92e6, metres=True)
    x = 0.01 * subspace.Scene(array, subspace.busy_band(1), "tuner").generate(FRAME)
    sent = []

    def frames():
        """Like Heimdall, it drops a frame that is not asked for before the next is ready."""
        start = time.monotonic()
        for index in itertools.count():
            late = time.monotonic() - start - index * FRAME / RATE
            if late < FRAME / RATE:
                time.sleep(max(-late, 0))
                sent.append(index)
                yield v1_frame(x, index, 433_920_000)

    with server(1, frames()) as radio:
        graph = window(compiled("kraken", "."), address=f"127.0.0.1:{radio.port}")
        with running(graph) as until:
            seconds = cpu_seconds(
                lambda: until(lambda: graph.radio.nitems_written(0) >= SECONDS * RATE, 2 * SECONDS))
            assert len(graph.display.air.roster.on_air()) >= 5
    dropped = sent[-1] + 1 - len(sent) + graph.radio.dropped().get("lost by the server", 0)
    print(f"  {len(sent)} frames; {dropped} dropped; {graph.recovery.skipped_windows()} windows "
          f"skipped; {100 * seconds / SECONDS:.0f} % of one core")
    assert dropped == 0
