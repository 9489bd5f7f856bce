# SPDX-License-Identifier: GPL-3.0-or-later
"""The block definitions, as the editor loads them."""
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from gnuradio import gr, subspace
from gnuradio.grc.core.platform import Platform

from examples import ROOT

NAMES = sorted(path.name.split(".")[0] for path in (ROOT / "grc").glob("*.yml"))


@pytest.fixture(scope="module")
def platform():
    loaded = Platform(version=gr.version(), prefs=gr.prefs())
    loaded.build_library()
    return loaded


def placed(platform, name, **settings):
    """A block beside a sample rate and an Antenna Array, and the editor's complaints about it."""
    graph = platform.make_flow_graph()
    for key, values in (("variable", {"id": "samp_rate", "value": "1e6"}),
                        ("subspace_array", {"id": "array"}), (name, {"id": "it", **settings})):
        block = graph.new_block(key)
        for parameter, value in values.items():
            block.params[parameter].set_value(value)
    graph.options_block.params["generate_options"].set_value("qt_gui")
    for _ in range(2):
        graph.rewrite()
        graph.validate()
    complaints = [message for _, message in block.iter_error_messages()]
    return block, [message for message in complaints if "not connected" not in message]


@pytest.mark.parametrize("name", NAMES)
def test_the_defaults_are_valid_and_documented(platform, name):
    block, complaints = placed(platform, name)
    assert not complaints
    assert len(block.documentation[""]) > 80


@pytest.mark.parametrize("name", sorted(set(NAMES) - {
    "subspace_array", "subspace_display", "subspace_station", "subspace_usrp_tuning"}))
def test_the_code_makes_a_block_with_the_ports_shown(platform, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.ones((5, 99), np.complex64))
    settings = {"subspace_recording_source": {"path": "x.npy"},
                "subspace_feed_server": {"address": "0"}}
    block, _ = placed(platform, name, **settings.get(name, {}))
    names = dict(subspace=subspace, self=SimpleNamespace(), array=subspace.Array.ula(5),
                 samp_rate=1e6)
    exec("self.it = " + block.templates.render("make"), names)
    for callback in block.get_callbacks():
        exec(callback, names)
    made = names["self"].it
    for ports, signature in ((block.sinks, made.input_signature()),
                             (block.sources, made.output_signature())):
        sizes = [{"byte": 1, "float": 4, "complex": 8}[port.dtype] * port.vlen
                 for port in ports if port.domain == "stream" and not port.hidden]
        assert sizes == [signature.sizeof_stream_item(k) for k in range(len(sizes))]


@pytest.mark.parametrize("name, settings, frame_len", [
    ("subspace_sensing", {}, 3000), ("subspace_band_sensing", {"bands": "8"}, 375),
    ("subspace_frame_subspaces", {"frames": "2 + 2"}, 12000),
    ("subspace_recovery", {"tuned": "True", "channel_rate": "48e3"}, 60)])
def test_a_window_may_be_given_in_seconds(platform, name, settings, frame_len):
    block, complaints = placed(platform, name, window="20e-3", sample_rate="2.4e6", **settings)
    module = mock.Mock(tuned_rate=subspace.tuned_rate)
    eval(block.templates.render("make"), {"subspace": module, "array": None})
    assert not complaints and module.method_calls[0].kwargs["frame_len"] == frame_len


@pytest.mark.parametrize("name, settings", [
    ("subspace_sensing", {"window": "0.1"}),
    ("subspace_sensing", {"channels": "1"}),
    ("subspace_sensing", {"frame_len": "2**24"}),
    ("subspace_recovery", {"sector": "(30, -30)"}),
    ("subspace_recovery", {"tuned": "True", "channel_rate": "8e3"}),
    ("subspace_array", {"length": "0"}),
    ("subspace_scene_source", {"impairments": "rust"}),
    ("subspace_align", {"signal": "pilot"}),
    ("subspace_result_sink", {"kind": "decision", "format": "kraken"}),
])
def test_the_editor_catches_a_wrong_setting(platform, name, settings):
    assert placed(platform, name, **settings)[1]
