# SPDX-License-Identifier: GPL-3.0-or-later
"""The sensing chain: its kernel, its flowgraph and its NumPy call."""

from functools import partial

import bare_kernels
import numpy as np
from gnuradio import subspace
from graphs import (UNIT, blas_rate, collect, length_for, megasamples, scene, sensing_rate,
                    start_graph)
from harness import cpu_seconds, wall_seconds


def aligned(x):
    """A copy that starts on a cache line, as GNU Radio's buffers do."""
    room = np.empty(x.size + 8, x.dtype)
    copy = room[-room.ctypes.data % 64 // 8:][:x.size].reshape(x.shape)
    copy[:] = x
    return copy


def kernel(report):
    report.heading("Covariance kernel on a frame in cache")
    for n in 4, 8, 16, 32, 64:
        x = aligned(scene(n, 3, 64 * n))
        times = 10**9 // (n * x.size)
        exact = np.cov(x.astype(complex), bias=True)
        assert np.allclose(bare_kernels.moments(x, 1), exact, atol=1e-4)
        assert np.allclose(bare_kernels.cherk(x, 1), np.tril(exact), atol=0.5)

        def rate(function):
            return times * x.shape[1] / cpu_seconds(lambda: function(x, times)) / 1e6

        def limit():
            count = []
            seconds = cpu_seconds(lambda: count.append(bare_kernels.multiply_add(10**7)))
            return count[0] / seconds / (2 * n * n) / 1e6

        ours = partial(rate, bare_kernels.moments)
        report.ratio(f"{n} channels, over cherk", ours, partial(rate, bare_kernels.cherk),
                     2 if n <= 8 else None, UNIT)
        if n >= 8:
            report.ratio(f"{n} channels, over the FMA peak at 2 n^2 each", ours, limit, 0.7, UNIT)


def switching(n, windows, impairments="gain:2,dc,iq,skew"):
    """Two emitters that go on and off every window or two, out of step with the windows."""
    window = 1024 * n
    emitters = [subspace.Emitter(-40, 25, bandwidth=0.5, duration=int(1.4 * window),
                                 period=int(2.3 * window)),
                subspace.Emitter(20, 12, "qpsk", offset=0.1, duration=int(2.1 * window),
                                 period=int(3.7 * window))]
    scene = subspace.Scene(subspace.Array.ula(n), emitters, impairments, seed=3)
    return scene.generate(windows * window)


def changing_scenes(n, windows):
    length = windows * 1024 * n
    yield "switching", switching(n, windows)
    yield "`all`", subspace.Scene.scenario("all", n, 2, 1).generate(length)
    slipped = switching(n, windows, "gain:2,dc,iq")
    slipped[-1] = np.roll(slipped[-1], 300)  # so that the slip holds where a loop joins, too
    yield "a slipped channel", slipped
    array = subspace.Array.ula(n)
    yield "a busy band", subspace.Scene(array, subspace.busy_band(1), "tuner").generate(length)


def looped_rate(block_for, x, total):
    """The source's buffers hold all of `x`, and go round it."""
    block = block_for(len(x))
    graph = start_graph(x, total, block, x.shape[1])
    collect(graph, block)
    return megasamples(total, graph)


def changing(report):
    blocks = {"Sensing": subspace.sensing,
              "Recovery": lambda n: subspace.recovery(subspace.Array.ula(n))}
    for n in 4, 5, 8, 16, 64:
        report.heading(f"{n} channels on changing scenes, over the same block on a steady one")
        windows, total = max(2**11 // n**2, 4), length_for(n, 0.3)
        steady = scene(n, 2, windows * 1024 * n)
        for name, x in changing_scenes(n, windows):
            for kind, block_for in blocks.items():
                report.ratio(f"{kind}, {name}", partial(looped_rate, block_for, x, total),
                             partial(looped_rate, block_for, steady, total), 0.6, UNIT)


def unrepeated(report):
    report.heading("subspace.sense on scenes that never repeat, over a steady one")
    for n in 4, 5, 8, 16:
        windows = 2**13 // n**2

        def rate(x):
            return x.shape[1] / cpu_seconds(lambda: subspace.sense(x)) / 1e6

        steady = scene(n, 2, windows * 1024 * n)
        for name, x in changing_scenes(n, windows):
            report.ratio(f"{n} channels, {name}", partial(rate, x), partial(rate, steady), 0.6,
                         UNIT)


def flowgraph(report):
    report.heading("Sensing flowgraph on steady scenes, over the BLAS block's covariance alone")
    for n in 4, 5, 8, 16, 32, 64:
        for sources in 0, 3:
            x = scene(n, sources)
            report.ratio(f"{n} channels, {sources} sources",
                         partial(sensing_rate, x, length_for(n), sources),
                         partial(blas_rate, x, length_for(n, 0.2)), 3 if n < 8 else 2.2, UNIT)


def numpy_averaging(x, dimension):
    n = len(x)
    frames = x.reshape(n, -1, 64 * n).transpose(1, 0, 2)
    vectors = np.linalg.eigh(frames @ frames.conj().transpose(0, 2, 1))[1][:, :, n - dimension:]
    projectors = vectors @ vectors.conj().transpose(0, 2, 1)
    return (np.linalg.eigvalsh(projectors.reshape(-1, 16, n, n).mean(axis=1)) > 0.5).sum(axis=1)


def numpy_call(report):
    report.heading("subspace.sense, over averaging in NumPy that is told the count")
    for n in 4, 8, 16, 32, 64:
        for windows in 1, 4, max(1024 // n, 16):
            x = scene(n, 3, 1024 * n * windows)
            assert {decision.count for decision in subspace.sense(x)} == {3}
            assert set(numpy_averaging(x, 3)) == {3}
            times = max(256 // (n * windows), 1)

            def rate(call):
                return times * x.shape[1] / cpu_seconds(lambda: [call()
                                                                 for _ in range(times)]) / 1e6

            report.ratio(f"{n} channels, {windows} windows",
                         partial(rate, partial(subspace.sense, x)),
                         partial(rate, partial(numpy_averaging, x, 3)),
                         1 if windows == 1 else 3, UNIT)


def threads(report):
    report.heading("Two threads over one, by the clock on the wall")
    for name, n, bands in ("32 channels", 32, 1), ("64 sub-bands of 5 channels", 5, 64):
        x = scene(n, 3, 2**21 if bands > 1 else 2**20)
        one, two = ([d.to_json() for d in subspace.sense(x, bands=bands, threads=t)]
                    for t in (1, 2))
        assert one == two
        total = (1000 if bands == 1 else 300) * 1024 * n * bands  # a second, to outlast the start
        rate = partial(sensing_rate, x, total, 3, wall_seconds, bands=bands)
        report.ratio(name, partial(rate, threads=2), partial(rate, threads=1), 1.7, UNIT)


def other_shapes(report):
    report.heading("Sensing flowgraph in other shapes")
    for n in 2, 3, 7, 13, 128:
        sources = min(n - 1, 3)
        x = scene(n, sources)
        report.ratio(f"{n} channels, over the BLAS block",
                     partial(sensing_rate, x, length_for(n), sources),
                     partial(blas_rate, x, length_for(n, 0.2)), unit=UNIT)
    x = scene(5, 2)
    for name, total, settings in (
        ("frames of 32", 2**22, {"frame_len": 32}),
        ("frames of 2^20", 2**25, {"frame_len": 2**20}),
        ("sliding by one frame", length_for(5, 0.2), {"averaging": "sliding"}),
        ("no search for slips", length_for(5), {"realign": False}),
        ("a tenth of the input", length_for(5, 0.1), {}),
    ):
        report.rate(f"5 channels, {name}", partial(sensing_rate, x, total, 2, **settings), UNIT)


def run(report):
    for section in changing, unrepeated, kernel, flowgraph, numpy_call, threads, other_shapes:
        section(report)
