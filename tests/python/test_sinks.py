# SPDX-License-Identifier: GPL-3.0-or-later
import csv
import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import gr, subspace

from flowgraphs import collect, feed, run
from signals import band, noise, samples_of, sinks_on, tag, tags_of

ARRAY = subspace.Array.uca(5, 0.4)
START = 1_800_000_000
TAGS = [
    tag(0, "rx_time", pmt.make_tuple(pmt.from_uint64(START), pmt.from_double(0.25))),
    tag(0, "rx_rate", 1e6),
    tag(0, "rx_freq", 433e6),
]


def emitters(*azimuths, samples=4 * 5120):
    rng = np.random.default_rng(1)
    x = noise(rng, 5, samples)
    for strength, azimuth in zip((10, 4), azimuths):
        x += strength * np.outer(ARRAY.steering(azimuth), noise(rng, samples))
    return x


def write(chain, x, path, kind="decision", **settings):
    graph, sink = gr.top_block(), subspace.result_sink(5, kind, path, **settings)
    feed(graph, x, chain, TAGS)
    graph.connect(chain, sink)
    items = collect(graph, chain)
    run(graph)
    return sink, items.data()


def test_json_lines_hold_each_result_under_its_attribute_names(tmp_path):
    path = tmp_path / "out.jsonl"
    _, items = write(subspace.recovery(ARRAY), emitters(-70, 20), path, "recovery_result")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    results = subspace.RecoveryResult.from_items(items, 5)
    assert len(lines) == len(results) == 4

    def compare(value, result):
        if isinstance(value, dict):
            for key in value:
                compare(value[key], getattr(result, key))
        elif isinstance(value, list):
            for pair in zip(value, result):
                compare(*pair)
        else:
            assert value == result

    compare(lines, results)
    assert lines[1]["time_s"] == pytest.approx(START + 0.25512, abs=1e-6)
    assert [round(source["azimuth_deg"]) for source in lines[0]["sources"]] == [-70, 20]


def test_csv_has_a_row_for_each_source_or_empty_window(tmp_path):
    x = np.hstack([emitters(-70, 20, samples=5120), emitters(samples=5120)])
    write(subspace.recovery(ARRAY), x, tmp_path / "a.csv", "recovery_result", format="csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row["count"] for row in rows] == ["2", "2", "0"]
    assert [round(float(row["azimuth_deg"])) for row in rows[:2]] == [-70, 20]
    assert rows[2]["azimuth_deg"] == rows[2]["paths"] == "" and None not in rows[2]
    x[3] = 0
    write(subspace.sensing(5), x, tmp_path / "b.csv", format="csv")
    rows = list(csv.DictReader((tmp_path / "b.csv").read_text().splitlines()))
    assert [row["faulty_channels"] for row in rows] == ["dead=3"] * 2


def test_krakens_bearing_is_clockwise_and_its_lobe_is_not(tmp_path):
    path = tmp_path / "DOA_value.html"
    sink, _ = write(subspace.recovery(ARRAY), emitters(-70), path, "recovery_result",
                    format="kraken")
    line = path.read_text().splitlines(keepends=True)[0]
    fields = line.split(", ")
    assert len(fields) == 377 and line.endswith(" \n")
    assert fields[:2] == [f"{START}255", "290"] and fields[4:8] == ["433000000", "UCA", "5",
                                                                    "NOCALL"]
    lobe = np.array(fields[17:], float)
    assert (lobe.argmax(), lobe.min()) == (70, 0)
    with pytest.raises(ValueError, match="without commas"):
        sink.set_station("a,b")


def test_annotations_mark_when_and_where_the_band_is_occupied(tmp_path):
    rng = np.random.default_rng(2)
    window = 4 * 5120
    x = noise(rng, 5, 6 * window)
    x[:, window:4 * window] += np.outer(ARRAY.steering(9), band(rng, 3 * window, 0.1, 0.25))
    path = tmp_path / "map.sigmf-meta"
    write(subspace.sensing(5, frame_len=320, bands=4), x, path, format="sigmf")
    document = json.loads(path.read_text())
    assert document["captures"][0]["core:frequency"] == 433e6
    (mark,) = [a for a in document["annotations"] if a["subspace:count"]]
    assert (mark["core:sample_start"], mark["core:sample_count"]) == (window, 3 * window)
    assert (mark["core:freq_lower_edge"], mark["core:freq_upper_edge"]) == (433.125e6, 433.375e6)


def test_existing_output_is_kept_unless_asked(tmp_path):
    (tmp_path / "x.sigmf-data").write_text("precious")
    with pytest.raises(FileExistsError):
        subspace.result_sink(5, path=tmp_path / "x.sigmf-data")
    with pytest.raises(FileExistsError):
        subspace.recording_sink(5, tmp_path / "x")
    subspace.recording_sink(5, tmp_path / "x", overwrite=True)  # which never runs
    assert (tmp_path / "x.sigmf-data").read_text() == "precious"


def test_a_full_disk_is_a_failure():
    sink, _ = write(subspace.sensing(5), emitters(), "/dev/full")
    assert "No space left" in sink.failure()


def record(path, x, tags=(), **settings):
    graph, sink = gr.top_block(), subspace.recording_sink(len(x), path, **settings)
    feed(graph, x, sink, tags, chunk=999)
    run(graph)
    return sink


def fill_the_disk(folder):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    x = emitters(samples=200_000)
    write(subspace.sensing(5), x, folder / "warm-up.jsonl")
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    assert "too large" in record(folder / "x", x).failure()


def test_a_recording_that_fills_the_disk_stays_readable(tmp_path):
    script = f"from test_sinks import *; fill_the_disk(Path({str(tmp_path)!r}))"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True,
                   timeout=60)
    recording = subspace.Recording(tmp_path / "x")
    assert recording.samples > 20_000 and not recording.warnings


def test_a_recording_plays_back_with_its_geometry_and_tags(tmp_path):
    x = emitters().astype(np.complex64)
    on_time = tag(500, "rx_time", pmt.make_tuple(pmt.from_uint64(START), pmt.from_double(0.2505)))
    later = [tag(900, "train", True), tag(2000, "gap", "lost"), tag(3000, "rx_freq", 868e6)]
    later += [tag(4000, "rx_rate", 2e6), tag(5000, 'say "é"', 1.5)]
    assert not record(tmp_path / "x", x, TAGS + [on_time] + later, array=ARRAY).failure()

    recording = subspace.Recording(tmp_path / "x")
    np.testing.assert_allclose(recording.array.steering(33), ARRAY.steering(33))
    graph = gr.top_block()
    sinks = sinks_on(graph, subspace.recording_source(recording), 5)
    run(graph)
    np.testing.assert_array_equal(samples_of(sinks), x)
    expected = [(t.offset, str(t.key), pmt.to_python(t.value)) for t in TAGS + later]
    restated = [(2000, "rx_freq", 433e6), (4000, "rx_freq", 868e6)]  # by each SigMF capture
    assert sorted(tags_of(sinks[0])) == sorted(expected + restated)
