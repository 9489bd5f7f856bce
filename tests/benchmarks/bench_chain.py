# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole chain, from samples to bearings and waveforms."""
import json
import tempfile
from functools import partial

import numpy as np
from gnuradio import blocks, gr, subspace

from bench_sensing import changing_scenes, looped_rate
from graphs import (BEARINGS, UNIT, blas_rate, collect, length_for, megasamples, scene, start_graph,
                    stock_channeliser_rate)


def chain_rate(samples, total, check, **settings):
    n = len(samples)
    block = subspace.recovery(subspace.Array.ula(n), **settings)
    graph = start_graph(samples, total, block)
    last = collect(graph, block)
    for port in range(settings.get("waveforms", 0)):
        graph.connect((block, 1 + port), blocks.null_sink(gr.sizeof_gr_complex))
    rate = megasamples(total, graph)
    found = subspace.RecoveryResult.from_items(last.level(), n)[0].sources
    assert np.allclose(sorted(source.azimuth_deg for source in found), check, atol=1)
    return rate


def bearings(report):
    report.heading("Whole chain on 3 sources, over the BLAS block and MUSIC told the count")
    for n in 4, 5, 8, 16, 32, 64:
        x = scene(n, 3)
        report.ratio(f"{n} channels", partial(chain_rate, x, length_for(n), BEARINGS),
                     partial(blas_rate, x, length_for(n, 0.2), 3), unit=UNIT)


def on_a_line(channels):
    return subspace.recovery(subspace.Array.ula(channels))


def changing(report):
    report.heading("Whole chain on changing scenes, over the BLAS block and MUSIC")
    for n in 4, 5, 8, 16, 64:
        windows, total = max(2**11 // n**2, 4), length_for(n, 0.3)
        # The peer takes as long on any scene, and can check its answer only on a steady one.
        theirs = partial(blas_rate, scene(n, 2), length_for(n, 0.1), 2)
        for name, x in changing_scenes(n, windows):
            ours = partial(looped_rate, on_a_line, x, total)
            report.ratio(f"{n} channels, {name}", ours, theirs, 2, UNIT)


def sub_bands(report):
    report.heading("64 sub-bands with bearings in 8, over the stock channeliser alone")
    emitters = [subspace.Emitter(band - 40, 0, offset=(band - 32) / 64, bandwidth=0.01)
                for band in range(7, 64, 8)]
    x = subspace.Scene(subspace.Array.ula(5), emitters).generate(2**19)
    report.ratio("5 channels", partial(chain_rate, x, 100 * 64 * 5120, [23], bands=64),
                 partial(stock_channeliser_rate, x, 2**22, 64), 5, UNIT)


def extras(report):
    report.heading("Whole chain on 5 channels, with more to do")
    x, total = scene(5, 3), length_for(5, 0.5)
    report.rate("three waveforms", partial(chain_rate, x, total, BEARINGS, waveforms=3), UNIT)
    for name, delay in ("gain and phase", 0), ("fractional delays too", 0.02):
        channels = [{"gain_db": 0.01 * c, "phase_deg": 0.1 * c, "delay_samples": delay * c}
                    for c in range(5)]
        with tempfile.NamedTemporaryFile("w") as file:
            json.dump({"format": "gr-subspace calibration", "version": 1, "channels": channels},
                      file)
            file.flush()
            report.rate(f"a calibration of {name}",
                        partial(chain_rate, x, total, BEARINGS, calibration=file.name), UNIT)


def run(report):
    for section in changing, bearings, sub_bands, extras:
        section(report)
