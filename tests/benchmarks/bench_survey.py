# SPDX-License-Identifier: GPL-3.0-or-later
"""The survey of a busy band, against one channel tuned in SciPy as KrakenSDR's app does it."""
import subprocess
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr, subspace
from scipy import signal

from air import Air
from command import LAUNCHER
from harness import cpu_seconds, wall_seconds

RATE = 2.4e6


def busy_band(channels, seconds):
    array = subspace.Array.uca(channels, 0.36 * channels / 5)
    scene = subspace.Scene(array, subspace.busy_band(1), "tuner")
    return array, scene.generate(int(seconds * RATE))


def one_channel_rate(x):
    """12.5 kHz on all antennas: 385 complex taps, and decimation by 192."""
    taps = signal.firwin(385, 1 / 192) * np.exp(0.3j * np.arange(385))
    piece = np.ascontiguousarray(x[:, :1 << 20])
    return piece.shape[1] / cpu_seconds(lambda: signal.resample_poly(piece, 1, 192, 1, taps)) / 1e6


def survey_rate(x, array, emitters, clock=cpu_seconds, rate=RATE, **settings):
    found = []
    seconds = clock(lambda: found.extend(subspace.survey(x, rate, array, **settings)))
    assert abs(len({each.emitter for each in found}) - emitters) <= 1 + emitters // 50
    return x.shape[1] / seconds / 1e6


def flowgraph_rate(x, array):
    """With the sources' own time, which is a copy of each sample."""
    graph, block = gr.top_block(), subspace.survey(array, RATE)
    for port, row in enumerate(x):
        row.tofile(f"{port}.cf32")
        graph.connect(blocks.file_source(gr.sizeof_gr_complex, f"{port}.cf32"), (block, port))
    seconds = cpu_seconds(graph.run)
    assert len(block.emitters()) >= 9
    return x.shape[1] / seconds / 1e6


def speed(report):
    array, x = busy_band(5, 6)
    report.heading("Survey of ten transmitters, 5 channels at 2.4 MS/s; MS/s a channel")

    def peer():
        return one_channel_rate(x)

    report.ratio("over one channel in SciPy", lambda: survey_rate(x, array, 10), peer, 2, "MS/s")
    report.ratio("with every waveform", lambda: survey_rate(x, array, 10, waveforms=True), peer, 1,
                 "MS/s")
    report.ratio("in a flowgraph, from files", lambda: flowgraph_rate(x, array), peer, 2, "MS/s")
    report.ratio("two threads over one, by the wall clock",
                 lambda: survey_rate(x, array, 10, wall_seconds, threads=2),
                 lambda: survey_rate(x, array, 10, wall_seconds), 1.7, "MS/s")


def sizes(report):
    report.heading("Survey of other sizes; MS/s a channel")
    array, x = busy_band(16, 1)
    report.rate("16 channels", lambda: survey_rate(x, array, 10), "MS/s")
    air = Air(1)
    for k in range(200):
        air.add(air.noise(5e3), (k - 99.5) * 11.5e3, air.rng.uniform(8, 30), k * 137.5 % 360 - 180)
    crowd = air.received()
    report.rate("200 emitters at once", lambda: survey_rate(crowd, air.array, 200), "MS/s")
    air = Air(0.1, 50e6)
    for k in range(10):
        air.add(air.noise(1e6), (k - 4.5) * 4e6, 3 * k + 3, 36 * k, [(0.004 * k, 0.09)])
    wide = air.received()
    report.rate("50 MS/s", lambda: survey_rate(wide, air.array, 10, rate=50e6), "MS/s")


def memory(report, minutes=10):
    report.heading(f"The command on {minutes} minutes of air from a pipe, and on a tenth of that")
    samples = busy_band(5, 3)[1].T.tobytes()
    for repeats in 2 * minutes, 20 * minutes:
        with subprocess.Popen(
                ["/usr/bin/time", "-o", "usage", "-f", "%U %S %M", LAUNCHER, "survey", "-",
                 "--format", "cf32", "--channels", "5", "--rate", "2.4M", "--array", "uca:0.36",
                 "--csv", "heard.csv", "--force"],
                stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as job:
            for _ in range(repeats):
                job.stdin.write(samples)
        assert job.returncode == 0
        assert len(Path("heard.csv").read_text().splitlines()) > 100 * repeats
        user, system, kilobytes = map(float, Path("usage").read_text().split())
        print(f"  {3 * repeats:5} s: {(user + system) / (3 * repeats):.0%} of a core, "
              f"and at most {kilobytes / 1024:.0f} MB")


def run(report):
    speed(report)
    sizes(report)
    memory(report)
