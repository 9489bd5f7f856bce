# SPDX-License-Identifier: GPL-3.0-or-later
"""What the display makes of the air, and what a click on it sends."""
import itertools

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace
from PyQt5 import QtCore, QtTest

from examples import application
from flowgraphs import feed, run, wait_until
from signals import tag

CENTRE, RATE = 433.92e6, 2.4e6


def as_pmt(value):
    if isinstance(value, dict):
        dictionary = pmt.make_dict()
        for key, each in value.items():
            dictionary = pmt.dict_add(dictionary, pmt.intern(key), as_pmt(each))
        return dictionary
    if isinstance(value, list):
        vector = pmt.make_vector(len(value), pmt.PMT_NIL)
        for index, each in enumerate(value):
            pmt.vector_set(vector, index, as_pmt(each))
        return vector
    return pmt.to_pmt(value)


class Bench:
    """A display that is fed Survey's messages by hand."""

    def __init__(self, station=None):
        application()
        self.display, self.tunings = subspace.display(5, "survey", station), blocks.message_debug()
        self.air, self.graph = self.display.air, gr.top_block()
        self.source = gr.basic_block("source", [], [])
        self.source.message_port_register_out(pmt.intern("out"))
        self.graph.msg_connect(self.source, "out", self.display, "live")
        self.graph.msg_connect(self.display, "tune", self.tunings, "store")
        self.display.qwidget().resize(1200, 600)
        self.display.qwidget().show()

    def __enter__(self):
        self.graph.start()
        return self

    def __exit__(self, *_):
        self.graph.stop()
        self.graph.wait()
        self.display.qwidget().hide()

    def hear(self, *transmissions):
        listed = [{"emitter": k, "bandwidth_hz": 2e4, "error_deg": 1.0, "snr_db": 20.0, **each}
                  for k, each in enumerate(transmissions)]
        self.source.message_port_pub(pmt.intern("out"), as_pmt({
            "sample_start": 0, "sample_count": 240000, "frequency_hz": CENTRE, "sample_rate": RATE,
            "spectrum_db": np.zeros(1024, np.float32), "transmissions": listed}))
        wait_until(lambda: application().processEvents() or self.air.roster.entries)

    def tuning_after_click(self, widget, point):
        before = self.tunings.num_messages()
        QtTest.QTest.mouseClick(widget.viewport(), QtCore.Qt.LeftButton, pos=point)
        wait_until(lambda: self.tunings.num_messages() > before)
        return pmt.to_python(self.tunings.get_message(before))


def test_a_click_on_the_waterfall_or_the_table_tunes():
    with Bench() as bench:
        bench.hear({"offset_hz": -6e5, "azimuth_deg": 120.0},
                   {"offset_hz": 3e5, "azimuth_deg": 0.0})
        waterfall, table = bench.air.waterfall, bench.air.table

        def click(offset):
            spot = waterfall.plot.vb.mapViewToScene(QtCore.QPointF((CENTRE + offset) / 1e6, 5))
            return bench.tuning_after_click(waterfall, waterfall.mapFromScene(spot))

        assert click(3.1e5) == {"freq": CENTRE + 3e5, "bandwidth": 25e3}
        assert click(9e5)["freq"] == pytest.approx(CENTRE + 9e5, abs=1e4)
        first_row = table.visualItemRect(table.item(0, 0)).center()
        assert bench.tuning_after_click(table, first_row)["freq"] == CENTRE - 6e5
        green, red = waterfall.pixels[0, [150, 375]]
        assert (green.argmax(), red.argmax()) == (1, 0)


def test_distrust_ambiguity_and_true_north():
    with Bench(subspace.Station("ROOF", 60, 24, 100)) as bench:
        bench.hear({"offset_hz": -6e5, "azimuth_deg": -120.0,
                    "untrusted_reason": "uncalibrated", "untrusted_remedy": "calibrate"},
                   {"offset_hz": 3e5, "azimuth_deg": 20.0, "ambiguities": [{"azimuth_deg": 160.0}]},
                   {"offset_hz": 9e5})
        air = bench.air
        assert sorted(words for _, words, _ in air.compass.labels()) == [
            "433.3200 MHz\n340° ?", "434.2200 MHz\n120°"]
        assert "uncalibrated → calibrate" in air.warnings.text()
        assert [air.table.item(row, 5).text() for row in range(3)] == [
            "untrusted: uncalibrated", "or 260°", ""]
        assert len(set(air.waterfall.pixels[0, 150])) == 1  # grey


def test_labels_never_overprint():
    rng = np.random.default_rng(0)
    with Bench() as bench:
        bench.hear(*({"offset_hz": 4e4 * (k - 20), "azimuth_deg": rng.normal(0, 9)}
                     for k in range(40)))
        compass = bench.air.compass
        boxes = [box for _, _, box in compass.labels()]
        assert len(boxes) >= 12 and all(QtCore.QRectF(compass.rect()).contains(b) for b in boxes)
        assert not any(a.intersects(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize("kind", ["decision", "recovery_result"])
def test_an_emitter_that_fills_many_bands_counts_once(kind):
    application()
    array = subspace.Array.uca(5, 0.4)
    emitters = [subspace.Emitter(azimuth, 10, offset=offset, bandwidth=width)
                for azimuth, offset, width in [(-100, -0.3, 0.2), (20, 0.1, 0.3),
                                               (150, 0.125, 0.01), (-30, 0.27, 0.04)]]
    graph, display = gr.top_block(), subspace.display(5, kind)
    chain = (subspace.sensing(5, bands=32) if kind == "decision"
             else subspace.recovery(array, bands=32))
    feed(graph, subspace.Scene(array, emitters).generate(32 * 5120), chain,
         [tag(0, "rx_rate", RATE)])
    graph.connect(chain, display)
    run(graph)
    display.refresh()
    assert (display.timeline.count if display.timeline else len(display.air.roster.on_air())) == 4


def test_a_full_array_says_so():
    application()
    array = subspace.Array.uca(5, 0.4)
    emitters = [subspace.Emitter(60 * k - 170, 20, "tone", offset=0.05 * k + 0.03)
                for k in range(6)]
    graph, chain, display = gr.top_block(), subspace.recovery(array), subspace.display(5)
    feed(graph, subspace.Scene(array, emitters).generate(4 * 5120), chain)
    graph.connect(chain, display)
    run(graph)
    display.refresh()
    assert "more emitters than" in display.air.warnings.text()
