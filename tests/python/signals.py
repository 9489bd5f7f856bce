# SPDX-License-Identifier: GPL-3.0-or-later
"""Reference signals and tags for the tests of alignment and input."""

import numpy as np
import pmt
from gnuradio import blocks, gr

from flowgraphs import feed, run


def noise(rng, *shape):
    return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)) / np.sqrt(2)


def band(rng, samples, width=1.0, centre=0.0):
    """Unit-power noise in a share of the band."""
    spectrum = noise(rng, samples) * (np.abs(np.fft.fftfreq(samples) - centre) <= width / 2)
    signal = np.fft.ifft(spectrum)
    return signal / signal.std()


def delayed(signal, delay):
    """Exact for a periodic signal, also by a fraction of a sample."""
    turn = np.exp(-2j * np.pi * np.fft.fftfreq(len(signal)) * delay)
    return np.fft.ifft(np.fft.fft(signal) * turn)


def arriving(signal, gains, delays):
    """A row for each channel."""
    return np.array([gain * delayed(signal, delay) for gain, delay in zip(gains, delays)])


def tag(offset, key, value):
    value = value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)
    return gr.python_to_tag({"offset": offset, "key": pmt.intern(key), "value": value})


def tags_of(sink, key=None):
    """A vector sink's tags as (offset, key, value), or as (offset, value) for one key."""
    found = [(t.offset, str(t.key), pmt.to_python(t.value)) for t in sink.tags()]
    found = [(o, k, v.tolist() if isinstance(v, np.ndarray) else v) for o, k, v in found]
    return found if key is None else [(o, v) for o, k, v in found if k == key]


def sinks_on(graph, block, channels):
    sinks = [blocks.vector_sink_c() for _ in range(channels)]
    for port, sink in enumerate(sinks):
        graph.connect((block, port), sink)
    return sinks


def samples_of(sinks):
    return np.array([sink.data() for sink in sinks], np.complex64)


def through(block, samples, tags=(), chunk=None, graph=None):
    """Runs a block with an output for each input; returns its samples and its first sink."""
    graph = graph or gr.top_block()
    feed(graph, samples, block, tags, chunk)
    sinks = sinks_on(graph, block, len(samples))
    run(graph)
    return samples_of(sinks), sinks[0]
