# SPDX-License-Identifier: GPL-3.0-or-later
"""Running a flowgraph to its end, to a failure, or until the user stops it."""

import signal
import sys
import threading
import time
from typing import Any, Callable, Iterable, Optional

from gnuradio import gr

POLL_SECONDS = 0.1
QUIET_SECONDS = 0.5  # a run shorter than this shows no progress bar
PARTING_SECONDS = 5  # for taking leave of a radio; after that, another Ctrl-C does not wait
WIND_UP_SECONDS = 0.7
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Progress:
    """A bar on standard error, if that is a terminal and the length is known."""

    def __init__(self, total: Optional[int]) -> None:
        self._total = total if sys.stderr.isatty() else None
        self._started = time.monotonic()
        self._bar: Any = None

    def show(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._total and time.monotonic() - self._started > QUIET_SECONDS:
            from tqdm import tqdm
            self._bar = tqdm(total=self._total, initial=done, unit="S", unit_scale=True,
                             leave=False, mininterval=0, miniters=0)

    def print(self, line: str) -> None:
        """To standard output, without tearing the bar."""
        if self._bar is not None:
            self._bar.clear()
        print(line, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def run_graph(graph: gr.top_block, blocks: Iterable[Any], poll: Callable[[], None],
              wind_up: Optional[Callable[[], None]] = None) -> bool:
    """Calls `poll` now and then, and at the end. Returns False if a signal stopped the graph.

    After a signal, `wind_up` gets a moment to end the graph in order.
    Raises RuntimeError with the reason of the first of `blocks` that gave up.
    """
    blocks = list(blocks)
    stopped = []

    def stop_soon(number: int, _frame: Any) -> None:
        stopped.append(time.monotonic())
        if stopped[-1] > stopped[0] + PARTING_SECONDS:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    def failure() -> str:
        return next(filter(None, (block.failure() for block in blocks)), "")

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop_soon)
    graph.start()
    waiter = threading.Thread(target=graph.wait, daemon=True)
    waiter.start()
    try:
        while waiter.is_alive() and not stopped and not failure():
            waiter.join(POLL_SECONDS)
            poll()
        if stopped and wind_up:
            wind_up()
            waiter.join(WIND_UP_SECONDS)
    finally:
        graph.stop()
        waiter.join()
    for block in blocks:
        if not stopped and getattr(block, "bytes_left_over", int)():
            print(f"gr-subspace: warning: the input ended {block.bytes_left_over()} bytes into a "
                  "sample: check --format and --channels", file=sys.stderr)
    if failure():
        raise RuntimeError(failure())
    poll()
    return not stopped
