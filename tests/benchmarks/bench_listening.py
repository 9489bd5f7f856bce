# SPDX-License-Identifier: GPL-3.0-or-later
"""Tune against stock filters, and Suppress against the same method in NumPy."""

import numpy as np
from gnuradio import blocks, filter, gr, subspace
from graphs import UNIT, megasamples, start_graph
from harness import cpu_seconds
from scipy import signal

RATE = 2.4e6
CIRCLE = subspace.Array.uca(5, 0.36)


def rate_of(x, total, fed, outputs):
    graph = start_graph(x, total, fed)
    for output in outputs:
        graph.connect(output, blocks.null_sink(gr.sizeof_gr_complex))
    return megasamples(total, graph)


def tune_rate(x, bandwidth):
    block = subspace.tune(5, 300e3, bandwidth, RATE)
    return rate_of(x, 1 << 26, block, [(block, port) for port in range(5)])


def stock_rate(x, bandwidth, taps):
    step = round(RATE / subspace.tuned_rate(RATE, bandwidth))
    filters = [filter.freq_xlating_fir_filter_ccf(step, taps, 300e3, RATE) for _ in x]
    return rate_of(x, 1 << 23, filters, filters)


def numpy_suppress(x, bins=256, spectra=128):
    settings = dict(window=("kaiser", 6), nperseg=bins, noverlap=bins // 2)
    z = signal.stft(x, return_onesided=False, **settings)[2].transpose(1, 0, 2)
    parts = []
    for first in range(0, z.shape[2] - spectra + 1, spectra):
        block = z[:, :, first:first + spectra]
        w = np.linalg.inv(block @ block.conj().transpose(0, 2, 1))[:, :1]
        parts.append((w / w[:, :, :1] @ block)[:, 0])
    return signal.istft(np.hstack(parts), input_onesided=False, **settings)[1]


def call_rate(call, x):
    assert np.mean(abs(call(x)[1000:-1000]) ** 2) < 3
    return x.shape[1] / cpu_seconds(lambda: call(x)) / 1e6


def run(report):
    jammer = subspace.Emitter(-70, 35, echoes=[subspace.Echo(-20, 0.5, 1)])
    x = subspace.Scene(CIRCLE, [jammer]).generate(1 << 19)
    report.heading("Tune, 5 channels, against five Frequency Xlating FIR Filters")
    for width in 12.5e3, 200e3:
        sharp = filter.firdes.low_pass(1, RATE, 0.5625 * width, 0.125 * width)
        report.ratio(f"{width / 1e3:g} kHz; the same edges, {len(sharp)} taps",
                     lambda: tune_rate(x, width), lambda: stock_rate(x, width, sharp), 3, UNIT)
    soft = filter.firdes.low_pass(1, RATE, 7e3, 8e3)
    report.ratio(f"12.5 kHz; edges 5 times as wide, {len(soft)} taps",
                 lambda: tune_rate(x, 12.5e3), lambda: stock_rate(x, 12.5e3, soft), None, UNIT)

    report.heading("Suppress, 5 channels (target: 25 MS/s, or 10x NumPy)")
    block = subspace.suppress(5)
    report.rate("the block", lambda: rate_of(x, 1 << 23, block, [block]), UNIT)
    report.ratio("the call, against NumPy", lambda: call_rate(subspace.suppress, x),
                 lambda: call_rate(numpy_suppress, x), None, UNIT)
