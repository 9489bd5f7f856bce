# SPDX-License-Identifier: GPL-3.0-or-later
"""The examples for Soapy and UHD, against stand-ins for the radios."""
import os
import subprocess
import sys
from unittest import mock

import pytest
from gnuradio import gr, uhd

from examples import ROOT, compiled, window

ON_A_BLADERF = """
import json, pathlib, sys
from gnuradio import subspace
from examples import running, window
from flowgraphs import collect
graph = window(pathlib.Path(sys.argv[1]))
sink = collect(graph, graph.recovery)

def latest():
    results = subspace.RecoveryResult.from_items(sink.data(), 2)
    sink.reset()
    return [result for result in results if result.sources]

with running(graph) as until:
    until(latest)
    graph.calibrate.click()
    until(lambda: any(r.trusted and abs(r.sources[0].azimuth_deg) < 1 for r in latest()))
    graph.set_freq(450e6)
    until(lambda: any(r.frequency_hz == 450e6 and "retuned" in r.untrusted_reason
                      for r in latest()))
"""


def test_two_channel_runs_on_a_bladerf_and_hears_of_a_retune(tmp_path):
    modules = tmp_path / "modules"
    modules.mkdir()
    subprocess.run(["c++", "-shared", "-fPIC", "-o", modules / "blade.so",
                    ROOT / "tests/soapy/bladerf.cc", "-lSoapySDR"], check=True)
    alone = {"SOAPY_SDR_PLUGIN_PATH": str(modules), "SOAPY_SDR_ROOT": str(tmp_path)}
    subprocess.run([sys.executable, "-c", ON_A_BLADERF, compiled("two_channel", tmp_path)],
                   env={**os.environ, **alone}, check=True, timeout=100)


class Usrp(gr.hier_block2):
    """Notes what is asked of it."""

    def __init__(self, _address, stream):
        count = len(stream.channels)
        super().__init__("usrp", gr.io_signature(0, 0, 0), gr.io_signature(count, count, 8))
        self.asked = mock.Mock(**{"get_time_now.return_value": uhd.time_spec(5.0)})

    def __getattr__(self, name):
        if name.startswith(("set_", "get_", "clear_")):
            return getattr(self.asked, name)
        return super().__getattr__(name)


@pytest.mark.parametrize("name, subdevices, oscillators", [
    ("usrp", "A:0 A:1 B:0 B:1", ["internal", "companion", "external", "external"]),
    ("b210", "A:A A:B", [])])
def test_a_usrp_shares_its_oscillator_and_tunes_at_one_instant(name, subdevices, oscillators,
                                                               tmp_path, monkeypatch):
    monkeypatch.setattr(uhd, "usrp_source", Usrp)
    graph = window(compiled(name, tmp_path))
    asked = graph.radio.asked
    asked.set_subdev_spec.assert_called_once_with(subdevices, 0)
    assert [call.args[0] for call in asked.set_lo_source.mock_calls] == oscillators
    assert [call.args[0] for call in asked.set_lo_export_enabled.mock_calls] == [
        source == "internal" for source in oscillators]
    assert asked.mock_calls[-1] == mock.call.clear_command_time()
    asked.reset_mock()
    graph.set_freq(868e6)
    assert asked.set_command_time.call_args.args[0].get_real_secs() > 5
    assert asked.mock_calls[2:] == [
        *(mock.call.set_center_freq(868e6, channel) for channel in range(len(subdevices.split()))),
        mock.call.clear_command_time()]
