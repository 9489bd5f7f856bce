# SPDX-License-Identifier: GPL-3.0-or-later
"""Flowgraphs to time: ours and the peers', all fed by a source that copies nothing."""

import numpy as np
import peer_blocks
from gnuradio import blocks, filter, gr, subspace
from harness import cpu_seconds

BEARINGS = (-40, 5, 45)
UNIT = "MS/s per channel"


def length_for(channels, scale=1.0):
    """Whole windows that take about a second."""
    window = 1024 * channels
    return max(int(scale * 2e10 / (channels + 4) ** 1.8 / window), 8) * window


def scene(channels, sources, samples=None):
    """Emitters of unequal power on a line array."""
    emitters = [subspace.Emitter(azimuth, 15 - 4 * k)
                for k, azimuth in enumerate(BEARINGS[:sources])]
    array = subspace.Array.ula(channels)
    return subspace.Scene(array, emitters, seed=7).generate(samples or max(2**18, 2048 * channels))


def start_graph(samples, total, blocks_fed, buffer=0):
    """A graph that feeds `total` samples a channel to one block, or to a list of one a channel."""
    graph = gr.top_block()
    source = peer_blocks.idle_source(samples, total, 1)
    for port in range(len(samples)):
        source.set_min_output_buffer(port, buffer)
        graph.connect((source, port),
                      blocks_fed[port] if isinstance(blocks_fed, list) else (blocks_fed, port))
    return graph


def collect(graph, block, port=0):
    """Holds the last item of an output; keeping them all would be timed too."""
    size = block.output_signature().sizeof_stream_item(port)
    sink = blocks.probe_signal_vb(size)
    graph.connect((block, port), sink)
    return sink


def megasamples(total, graph, clock=cpu_seconds):
    return total / clock(graph.run) / 1e6


def sensing_rate(samples, total, count, clock=cpu_seconds, **settings):
    block = subspace.sensing(len(samples), **settings)
    graph = start_graph(samples, total, block)
    last = collect(graph, block)
    rate = megasamples(total, graph, clock)
    assert subspace.Decision.from_items(last.level(), len(samples))[0].count == count
    return rate


def blas_rate(samples, total, music_sources=None):
    """At gr-doa's default frame of 2048, or with MUSIC at our rate of decisions. The better of
    GNU Radio's default buffers and large ones."""
    n = len(samples)
    rates = []
    for buffer in 0, 2**16:
        block = peer_blocks.blas_covariance(n, 2048 if music_sources is None else 1024 * n)
        graph = start_graph(samples, total, block, buffer)
        if music_sources is not None:
            array = subspace.Array.ula(n)
            angles = np.arange(360) / 2 - 90
            music = peer_blocks.music([array.steering(angle) for angle in angles], music_sources)
            graph.connect(block, music)
            block = music
        last = collect(graph, block)
        rates.append(megasamples(total, graph))
    if music_sources is None:
        power = np.frombuffer(bytes(last.level()), np.complex64)[0].real
        assert abs(power / np.var(samples[0]) - 1) < 0.2
    else:
        peak = angles[np.frombuffer(bytes(last.level()), np.float32, len(angles)).argmax()]
        assert min(abs(peak - azimuth) for azimuth in BEARINGS) < 1
    return max(rates)


def stock_channeliser_rate(samples, total, bands):
    """GNU Radio's polyphase channeliser on each channel, with a filter as long as ours."""
    taps = np.kaiser(24 * bands, 8) * np.sinc(0.96 * np.linspace(-12, 12, 24 * bands)) / bands
    banks = [filter.pfb.channelizer_ccf(bands, taps.tolist()) for _ in samples]
    graph = start_graph(samples, total, banks)
    for bank in banks:
        sink = blocks.null_sink(gr.sizeof_gr_complex)
        for band in range(bands):
            graph.connect((bank, band), (sink, band))
    return megasamples(total, graph)
