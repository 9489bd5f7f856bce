# SPDX-License-Identifier: GPL-3.0-or-later
"""The fox hunt and the GNSS example do what they say."""

import numpy as np
from gnuradio import blocks

from examples import compiled, running, window


def test_fox_hunt(tmp_path):
    graph, sound = window(compiled("fox_hunt", tmp_path), device="null"), blocks.vector_sink_f()
    graph.connect(graph.demodulator, sound)

    def shows(azimuth):
        shown = graph.display.air.compass.bearings()
        return len(shown) == 1 and abs((shown[0] - azimuth + 180) % 360 - 180) < 3

    with running(graph) as until:
        until(lambda: shows(40) and len(sound.data()) > 24000)
        assert 0.01 < np.std(sound.data()[4800:24000]) < 0.5
        graph.set_megahertz(434.245)
        until(lambda: shows(-100))


def test_gnss_under_jammer(tmp_path):
    graph = window(compiled("gnss_under_jammer", tmp_path))
    jammed, clean = blocks.vector_sink_f(), blocks.vector_sink_f()
    graph.connect(graph.jammed_size, jammed)
    graph.connect(graph.clean_size, clean)
    with running(graph) as until:
        until(lambda: clean.nitems_read(0) > 30 * 2046)
    peaks = [np.reshape(sink.data()[2046:30 * 2046], (-1, 2046)).mean(axis=0).argmax()
             for sink in (jammed, clean)]
    assert peaks[0] != 1022 == peaks[1]
