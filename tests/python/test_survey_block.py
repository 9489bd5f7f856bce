# SPDX-License-Identifier: GPL-3.0-or-later
"""The Survey block and its command."""
import csv
import json
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace

from air import Air, busy
from command import LAUNCHER, decisions, gr_subspace
from flowgraphs import collect, feed, run

RATE = 600e3


@pytest.fixture(scope="module")
def band():
    air = busy(2, RATE, seconds=0.35)
    return air, air.received()


def tag(offset, key, value):
    return gr.tag_utils.python_to_tag((offset, pmt.intern(key), value, pmt.PMT_F))


def through_block(x, block, tags=(), chunk=None, ports=()):
    graph = gr.top_block()
    feed(graph, x, block, tags, chunk)
    items = collect(graph, block)
    stores = [blocks.message_debug() for _ in ports]
    for port, store in zip(ports, stores):
        graph.msg_connect(block, port, store, "store")
    run(graph)
    assert block.failure() == ""
    messages = [[store.get_message(k) for k in range(store.num_messages())] for store in stores]
    return subspace.Transmission.from_items(bytes(items.data()), len(x)), *messages


def by_id(found):
    return [each.to_json() for each in sorted(found, key=lambda each: each.id)]


@pytest.mark.parametrize("chunk, threads", [(None, 1), (701, 1), (4099, 2)])
def test_the_block_lists_what_the_call_does(band, chunk, threads):
    air, x = band
    (found,) = through_block(x, subspace.survey(air.array, RATE, threads=threads), chunk=chunk)
    assert len(found) >= len(air.sent) - 1
    assert by_id(found) == by_id(subspace.survey(x, RATE, air.array))


def test_a_transmission_is_announced_within_250_ms_updated_and_closed():
    air = Air(1.6, RATE)
    x = air.add(air.voice(), 1e5, 5, 40, [(0.11, 1.4)]).received()
    found, said, live, pieces = through_block(x, subspace.survey(air.array, RATE, waveforms=True),
                                              ports=("transmissions", "live", "waveforms"))
    said = list(map(pmt.to_python, said))
    assert re.fullmatch("au+c", "".join(each["state"][0] for each in said))
    assert said[0]["duration_s"] < 0.15 and said[-1]["sample_count"] == found[0].sample_count

    live = list(map(pmt.to_python, live))
    assert 14 <= len(live) <= 17 and len(live[5]["transmissions"]) == 1
    assert abs(np.argmax(live[5]["spectrum_db"]) / len(live[5]["spectrum_db"]) - 2 / 3) < 0.01

    about = [pmt.to_python(pmt.car(piece)) for piece in pieces]
    samples = [pmt.to_python(pmt.cdr(piece)) for piece in pieces]
    ends = np.cumsum(list(map(len, samples)))
    assert [each["waveform_first"] for each in about] == [0, *ends[:-1]]
    assert [each["waveform_last"] for each in about] == [False] * (len(about) - 1) + [True]
    whole = subspace.survey(x, RATE, air.array, waveforms=True)[0].waveform
    assert np.allclose(abs(np.concatenate(samples)), abs(whole), atol=1e-4)


def test_tags_give_the_clock_and_end_a_transmission_at_a_gap_or_retune():
    air = Air(0.6, RATE)
    x = air.add(air.voice(), 1e5, 20, 40).received()

    def stamp(seconds):
        return pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(0.25))

    tags = [tag(0, "rx_rate", pmt.from_double(RATE)), tag(0, "rx_freq", pmt.from_double(1e8)),
            tag(0, "rx_time", stamp(1000)), tag(120000, "rx_time", stamp(2000)),
            tag(240000, "rx_freq", pmt.from_double(2e8))]
    (found,) = through_block(x, subspace.survey(5), tags)
    assert [(each.sample_start, each.sample_count) for each in found] == [
        (0, 120000), (120000, 120000), (240000, 120000)]
    assert [each.time_s for each in found] == pytest.approx([1000.25, 2000.25, 2000.45], abs=1e-6)
    assert [round(each.frequency_hz / 1e6, 3) for each in found] == [100.1, 100.1, 200.1]


def test_a_stream_with_no_rate_is_refused():
    graph, block = gr.top_block(), subspace.survey(2)
    feed(graph, np.ones((2, 99999)), block)
    run(graph)
    assert "sample rate" in block.failure()


@pytest.fixture
def recording(band, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", band[1])
    return "survey", "x.npy", "--rate", RATE, "--freq", "433.92M", "--array", "uca:0.36"


def test_the_command_writes_each_format(band, recording):
    listed = decisions(*recording)
    assert len(listed) == len(subspace.survey(band[1], RATE))
    text = gr_subspace(*recording, "--csv", "t.csv", "--annotations", "a.sigmf-meta", "--out", "w",
                       "--plot", "p.png").stdout
    emitters = len({each["emitter"] for each in listed})
    assert f"{emitters} emitters and {len(listed)} transmissions" in text
    assert text.count("±") == emitters and Path("p.png").stat().st_size > 20000
    rows = list(csv.DictReader(open("t.csv")))
    assert [float(row["azimuth_deg"]) for row in rows] == [each["azimuth_deg"] for each in listed]
    boxes = json.loads(Path("a.sigmf-meta").read_text())["annotations"]
    assert len(boxes) == len(listed) and all("subspace:azimuth_deg" in box for box in boxes)
    for each in listed:
        written = subspace.Recording([f"w-{each['id']}.sigmf-meta"])
        assert written.frequency == pytest.approx(each["frequency_hz"], abs=200)
        assert written.samples / written.sample_rate == pytest.approx(each["duration_s"], abs=2e-4)
    Path("w-0.sigmf-meta").unlink()
    assert "exists" in gr_subspace(*recording, "--out", "w", status=1).stderr
    assert "--rate" in gr_subspace("survey", "x.npy", status=1).stderr


def test_calibrating_from_the_air(band, recording):
    phases = np.array([0, 100, -140, 35, -60])
    np.save("x.npy", band[1] * np.exp(1j * np.radians(phases))[:, None].astype(np.complex64))
    gr_subspace("calibrate", *recording[1:], "--from-air", "--out", "c.json")
    assert subspace.Calibration.load("c.json").phase_deg == pytest.approx(phases, abs=5)
    assert all(each["trusted"] for each in decisions(*recording, "--calibration", "c.json"))
    np.save("x.npy", band[0].gaussian(5, 60000))
    assert "emitters" in gr_subspace("calibrate", *recording[1:], "--from-air", status=1).stderr


def test_ctrl_c_closes_what_is_on_the_air():
    air = Air(0.1, RATE)
    x = air.add(air.noise(2e4), 1e5, 20, 40).received().T.tobytes()
    with subprocess.Popen([LAUNCHER, "survey", "-", "--format", "cf32", "--channels", "5", "--rate",
                           "600k", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        for k in range(10000):
            try:
                job.stdin.write(x)
            except BrokenPipeError:
                break
            if k == 10:
                job.send_signal(signal.SIGINT)
        printed = job.communicate(timeout=20)[0].splitlines()
    assert [json.loads(line)["sample_start"] for line in printed] == [0]


def test_the_demo_finds_the_ten_transmitters(tmp_path):
    text = gr_subspace("demo", cwd=tmp_path).stdout
    found, sent = re.findall(r"(\d+) emitters and (\d+) transmissions", text)
    assert found == sent and (tmp_path / "demo.png").exists()
