# SPDX-License-Identifier: GPL-3.0-or-later
"""The KrakenSDR example and the command, against a server that keeps a radio's pace."""
import itertools
import signal
import subprocess
import time
from pathlib import Path

from gnuradio import subspace

from command import LAUNCHER
from examples import compiled, running, window
from harness import cpu_seconds
from heimdall import RATE, server, v1_frame

FRAME = 2**20
SECONDS = 60


def paced_frames(sent):
    """Like Heimdall, it drops a frame that is not asked for before the next is ready."""
    array = subspace.Array.uca(5, 0.25, 433.92e6, metres=True)
    x = 0.01 * subspace.Scene(array, subspace.busy_band(1), "tuner").generate(FRAME)
    start = time.monotonic()
    for index in itertools.count():
        late = time.monotonic() - start - index * FRAME / RATE
        if late < FRAME / RATE:
            time.sleep(max(-late, 0))
            sent.append(index)
            yield v1_frame(x, index, 433_920_000)


def example(report):
    report.heading(f"kraken.grc for {SECONDS} s at 5 x 2.4 MS/s, with its display and the server")
    sent = []
    with server(1, paced_frames(sent)) as radio:
        graph = window(compiled("kraken", "."), address=f"127.0.0.1:{radio.port}")
        with running(graph) as until:
            seconds = cpu_seconds(
                lambda: until(lambda: graph.radio.nitems_written(0) >= SECONDS * RATE, 2 * SECONDS))
            assert len(graph.display.air.roster.on_air()) >= 5
    dropped = sent[-1] + 1 - len(sent) + graph.radio.dropped().get("lost by the server", 0)
    print(f"  {len(sent)} frames; {dropped} dropped; {graph.recovery.skipped_windows()} windows "
          f"skipped; {100 * seconds / SECONDS:.0f} % of one core")
    assert dropped == 0


def hold_to(process, share, period=0.02):
    """Stops the process while it has had more than its share of a core, and returns its mean share.
    It can save up no more than a period's worth."""
    def used():
        return sum(int((task / "schedstat").read_text().split()[0])
                   for task in Path(f"/proc/{process.pid}/task").iterdir()) / 1e9

    start = last = time.monotonic()
    spent = credit = 0
    while process.poll() is None:
        try:
            now, total = time.monotonic(), max(used(), spent)
        except OSError:  # a thread has ended
            continue
        credit = min(credit + share * (now - last) - (total - spent), period)
        last, spent = now, total
        process.send_signal(signal.SIGCONT if credit > 0 else signal.SIGSTOP)
        time.sleep(period / 4)
    return spent / (last - start)


def slow_computer(report):
    report.heading(f"gr-subspace survey for {SECONDS} s at 5 x 2.4 MS/s, held to a fifth of a core")
    sent = []
    with server(1, paced_frames(sent)) as radio, open("heard.jsonl", "w") as heard:
        process = subprocess.Popen([LAUNCHER, "survey", radio.address, "--array", "uca:0.25m",
                                    "--duration", f"{SECONDS}s", "--json"], stdout=heard)
        share = hold_to(process, 0.2)
    lines = len(Path("heard.jsonl").read_text().splitlines())
    assert process.returncode == 0 and lines > SECONDS
    print(f"  {len(sent)} frames; {sent[-1] + 1 - len(sent)} dropped; {lines} transmissions; "
          f"{100 * share:.0f} % of one core")


def run(report):
    example(report)
    slow_computer(report)
