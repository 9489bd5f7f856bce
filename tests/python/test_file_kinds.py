# SPDX-License-Identifier: GPL-3.0-or-later
"""Recordings as people save them: each is read rightly, or refused with the way out."""
import hashlib
import json
import os
import subprocess
import tarfile
import time
import wave
import zipfile

import numpy as np
import pmt
import pytest
import scipy.io
from gnuradio import blocks, gr, subspace

from command import LAUNCHER, azimuths, gr_subspace
from flowgraphs import run, wait_until
from heimdall import v1_frame
from signals import tag, tags_of
from test_recording import encode, play, scene, write_collection, write_sigmf

X = scene(4, 3001)
PAIRS = np.stack([X.real, X.imag], -1)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reads(paths, x=X, **options):
    recording = subspace.Recording(paths, **options)
    np.testing.assert_array_equal(recording.read(), x)
    np.testing.assert_array_equal(recording.read(700, 9), x[:, 700:709])
    return recording


def refuses(paths, reason, **options):
    with pytest.raises(ValueError, match=reason):
        subspace.Recording(paths, **options)


def write_channels(names, x=X):
    for name, row in zip(names, x):
        row.tofile(name)
    return list(names)


def test_a_folder_with_mixed_case_and_hidden_files():
    names = write_channels(["ch0.cf32", "CH1.CF32", "Ch02.cf32", "ch3.cf32"])
    write_channels(["._ch0.cf32", ".ch9.cf32", "notes.txt"])
    reads(".")
    reads(sorted(names))


def test_a_missing_channel_and_two_takes_are_asked_about(tmp_path):
    names = write_channels(["ch0.cf32", "ch1.cf32", "ch3.cf32", "ch4.cf32"])
    for paths in (".", names):
        refuses(paths, "channel 2 is missing.*--channels 4")
        reads(paths, channels=4)
    takes = write_channels(["a_ch0.cf32", "a_ch1.cf32", "b_ch0.cf32", "b_ch1.cf32"])
    refuses(takes, "two takes.*--channels 4")
    refuses(names[:1] * 2, "given twice")
    halves = [write_sigmf(tmp_path / "first", X[:2]), write_sigmf(tmp_path / "second", X[2:])]
    refuses(halves, "another take.*--channels 4")
    reads(halves, channels=4)
    for name in ("a_0.iqf", "b_0.iqf"):
        (tmp_path / name).write_bytes(v1_frame(X))
    refuses(["a_0.iqf", "b_0.iqf"], "two takes")


def test_every_file_of_one_sigmf_recording_at_once(tmp_path):
    write_sigmf(tmp_path / "take", X)
    reads(["take.sigmf-data", "take.sigmf-meta"])
    reads(".")
    for name in os.listdir():
        os.rename(name, name.upper())
    reads("TAKE.SIGMF-META")
    (tmp_path / "many").mkdir()
    write_collection(tmp_path / "many", X)
    reads(sorted((tmp_path / "many").iterdir()))
    reads("many")


@pytest.mark.parametrize("detached", [False, True])
def test_file_meta_sink(detached):
    graph = gr.top_block()
    extras = pmt.dict_add(pmt.make_dict(), pmt.intern("rx_freq"), pmt.from_double(433e6))
    sinks = [blocks.file_meta_sink(8, f"m{c}.dat", 1e6, 1, blocks.GR_FILE_FLOAT, True, 1000,
                                   extras, detached) for c in range(4)]
    for row, sink in zip(X, sinks):
        graph.connect(blocks.vector_source_c(row), sink)
    run(graph)
    for sink in sinks:
        sink.close()
    recording = reads(sorted(os.listdir()))
    assert (recording.sample_rate, recording.frequency, recording.warnings) == (1e6, 433e6, [])


@pytest.mark.parametrize("name, datatype", [("cf32", "cf32_le"), ("cu8", "cu8"),
                                            ("sc16", "ci16_le"), ("ci16_be", "ci16_be")])
def test_raw_files_of_any_name(tmp_path, name, datatype):
    (tmp_path / "all.bin").write_bytes(encode(X, datatype))
    refuses("all.bin", "--format")
    reads("all.bin", format=name, channels=4)
    (tmp_path / "each").mkdir()
    for c in range(4):
        (tmp_path / f"each/rx{c}").write_bytes(encode(X[c:c + 1], datatype))
    reads("each", format=name)


def test_standard_input_gives_what_the_file_does(tmp_path):
    x = 0.02 * subspace.Scene(subspace.Array.ula(4), [subspace.Emitter(20, 15)]).generate(50_000)
    (tmp_path / "x").write_bytes(encode(x, "ci16_le") + b"abc")
    options = ["--format", "ci16", "--channels", "4", "--array", "ula:0.5", "--json"]
    piped = subprocess.run([LAUNCHER, "recover", "-", *options], capture_output=True, check=True,
                           input=(tmp_path / "x").read_bytes(), timeout=60)
    assert piped.stdout.decode() == gr_subspace("recover", "x", *options).stdout
    assert azimuths(json.loads(piped.stdout.splitlines()[0])) == pytest.approx([20], abs=0.2)
    assert b"3 bytes into a sample" in piped.stderr
    assert "--format" in gr_subspace("sense", "-", input="", status=1).stderr


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 0, 2), (2, 0, 1), (0, 2, 1), (1, 2, 0)])
def test_an_axis_of_i_and_q(order, axes):
    stored = np.array(PAIRS.transpose(axes), order=order)
    np.save("x.npy", stored)
    reads("x.npy")
    scipy.io.savemat("x.mat", {"x": (128 * stored).astype(np.int8)})
    reads("x.mat")


def test_real_numbers_are_asked_about():
    for stored, options in [(X.view("f4"), {}), (X.T.copy().view("f4"), {}),
                            (X.T.copy().view("f4").T, {"channels": 4})]:
        np.save("x.npy", stored)
        refuses("x.npy", "--format real or --format iq-pairs")
        reads("x.npy", format="iq-pairs", **options)
    np.save("x.npy", X.real)
    np.testing.assert_array_equal(subspace.Recording("x.npy", format="real").read().real, X.real)


@pytest.mark.parametrize("save", [
    lambda **arrays: np.savez("x.npz", **arrays) or "x.npz",
    lambda **arrays: np.savez_compressed("x.npz", **arrays) or "x.npz",
    lambda **arrays: scipy.io.savemat("x.mat", arrays) or "x.mat",
    lambda **arrays: scipy.io.savemat("x.mat", arrays, do_compression=True) or "x.mat",
], ids=["npz", "compressed npz", "mat", "compressed mat"])
def test_files_of_named_arrays(save):
    reads(save(iq=X, fs=2e6, t=np.arange(3001.0), positions=np.ones((4, 3)), note="roof"))
    reads(save(iq=X.T.astype(complex)))
    reads(save(**{f"ch{c}": X[c] for c in (2, 0, 3, 1)}))
    path = save(before=X[::-1], after=X)
    refuses(path, r"several arrays \(after, before\).*--variable")
    refuses(path, "no variable", variable="during")
    reads(path, variable="after")
    os.truncate(path, 2000)
    refuses(path, "damaged")


@pytest.mark.parametrize("width", [2, 3])
def test_wav(width):
    values = (PAIRS.transpose(1, 0, 2) * 2.0**31).astype("<i4", order="C")
    with wave.open("x.wav", "wb") as file:
        file.setparams((8, width, 96000, 0, "NONE", ""))
        file.writeframes(values.view("u1").reshape(-1, 4)[:, -width:].tobytes())
    refuses("x.wav", "--format iq-pairs")
    assert reads("x.wav", format="iq-pairs").sample_rate == 96000
    assert subspace.Recording("x.wav", format="real").channels == 8


@pytest.mark.parametrize("packing", ["", "gz", "xz", "zip"])
def test_an_archive_with_a_collection_and_a_folder_for_each_recording(tmp_path, packing):
    write_collection(tmp_path, X)
    members = {path: path.name if "all" in path.name else f"{path.stem}/{path.name}"
               for path in tmp_path.iterdir()}
    name = f"x.sigmf.{packing}".rstrip(".")
    with zipfile.ZipFile(name, "w") if packing == "zip" else tarfile.open(
            name, f"w:{packing}") as archive:
        for path, stored in members.items():
            (archive.write if packing == "zip" else archive.add)(path, stored)
    assert [path.name for path in reads(name).files] == [name]


def test_calibration_captures_are_no_emitter(tmp_path):
    tone = {"spatial:calibration": {"caltype": "tone"}}
    captures = [{"core:sample_start": 0, "core:datetime": "2020-01-01T00:00:00Z", **tone},
                {"core:sample_start": 500, "core:frequency": 1e8},
                {"core:sample_start": 2000, **tone}, {"core:sample_start": 2100}]
    stem = write_sigmf(tmp_path / "x", X, captures=captures, extra={"core:sample_rate": 1000})
    _, sink = play(subspace.recording_source(reads(stem, X[:, np.r_[500:2000, 2100:3001]])), 4)
    assert tags_of(sink, "gap") == [(1500, "calibration capture")]
    times = [(offset, s - 1577836800 + f) for offset, (s, f) in tags_of(sink, "rx_time")]
    np.testing.assert_allclose(times, [(0, 0.5), (1500, 2.1)])
    reads(stem, X[:, np.r_[:500, 2000:2100]], calibration_signal=True)


def test_members_that_start_at_different_times(tmp_path):
    def write(starts, stamps):
        return [write_sigmf(tmp_path / f"ch{c}", X[c:c + 1, starts[c]:], captures=[
            {"core:sample_start": 0, "core:datetime": f"2020-01-01T00:00:{stamps[c]:06.3f}Z"}],
            extra={"core:sample_rate": 1000}) for c in range(4)]

    starts = np.array([10, 0, 250, 3])
    recording = reads(write(starts, starts / 1000), X[:, 250:])
    assert recording.time_s == 1577836800.25
    paths = write([0] * 4, [0, 0, 0, 50])
    refuses(paths, "two takes.*--ignore-times")
    reads(paths, ignore_times=True)


def test_info_tests_the_checksum(tmp_path):
    write_sigmf(tmp_path / "x", X, extra={"core:sha512": hashlib.sha512(encode(X)).hexdigest()})
    assert json.loads(gr_subspace("info", "x", "--json").stdout)["checksum_ok"]
    (tmp_path / "x.sigmf-data").write_bytes(encode(X[::-1]))
    assert "does not match its SHA-512" in gr_subspace("info", "x", status=1).stderr


@pytest.mark.parametrize("target", ["take/ch0.cf32", "array.csv", "quiet/ch1.cf32", "link"])
def test_no_output_replaces_what_the_run_reads(tmp_path, target):
    for folder in ("take", "quiet"):
        os.mkdir(folder)
        write_channels([f"{folder}/ch{c}.cf32" for c in range(4)])
    (tmp_path / "array.csv").write_text("x,y\n0,0\n0,1\n1,0\n1,1\n")
    os.link("take/ch2.cf32", "link")
    before = (tmp_path / target).read_bytes()
    done = gr_subspace("recover", "take", "--array", "array.csv", "--freq", "1e8", "--noise",
                       "quiet", "--csv", target, "--force", status=1)
    assert "is an input" in done.stderr and (tmp_path / target).read_bytes() == before


def record(source, sink, channels=4):
    graph = gr.top_block()
    for port in range(channels):
        graph.connect((source, port), (sink, port))
    return graph


@pytest.mark.parametrize("samples", [X[:, :10], np.tile(X, 100)], ids=["ends first", "long"])
def test_a_flowgraph_cannot_record_over_its_source(tmp_path, samples):
    stem = write_sigmf(tmp_path / "x", samples)
    sink = subspace.recording_sink(4, stem, overwrite=True)
    run(record(subspace.recording_source(stem), sink))
    assert "is an input" in sink.failure()
    reads(stem, samples)


@pytest.mark.parametrize("kind", ["sigmf", "jsonl"])
def test_results_cannot_replace_a_recording_that_has_ended(tmp_path, kind):
    stem = write_sigmf(tmp_path / "x", np.tile(X, 20))
    sink = subspace.result_sink(4, "decision", "x.sigmf-meta", kind, overwrite=True)
    sensing = subspace.sensing(4)
    graph = record(subspace.recording_source(stem), sensing)
    graph.connect(sensing, sink)
    run(graph)
    assert "is an input" in sink.failure()
    reads(stem, np.tile(X, 20))


def test_a_recording_that_was_played_earlier_can_be_replaced(tmp_path):
    played = subspace.recording_source(write_sigmf(tmp_path / "x", X))
    sink = subspace.recording_sink(4, "x", overwrite=True)
    play(played, 4)
    run(record(subspace.recording_source(write_sigmf(tmp_path / "y", X[::-1])), sink))
    reads("x", X[::-1])


def test_an_unlock_begins_a_capture_at_the_right_time(tmp_path):
    ramp = np.arange(400_000, dtype=np.complex64)[None]
    write_sigmf(tmp_path / "x", ramp, extra={"core:sample_rate": 1e6},
                captures=[{"core:sample_start": 0, "core:datetime": "2020-01-01T00:00:00Z"}])
    graph, source = gr.top_block(), subspace.recording_source("x")
    graph.connect(source, blocks.throttle(8, 5e5), subspace.recording_sink(1, "y"))
    graph.start()
    wait_until(lambda: source.samples_read() > 50_000)
    graph.lock()
    graph.unlock()
    graph.wait()
    y, sink = play(subspace.recording_source("y"), 1)
    (start, reason), = tags_of(sink, "gap")
    assert reason == "flowgraph paused" and set(np.flatnonzero(np.diff(y[0]) != 1) + 1) <= {start}
    assert dict(tags_of(sink, "rx_time"))[start][1] == pytest.approx(y[0, start].real / 1e6)


def test_the_sink_keeps_its_settings_and_restates_the_geometry(tmp_path):
    graph = gr.top_block()
    sink = subspace.recording_sink(2, "x", subspace.Array.ula(2), 48e3, 434.22e6)
    tags = [tag(0, "rx_rate", 2.4e6), tag(0, "rx_freq", 433.92e6), tag(9, "rx_freq", 868e6)]
    for port in range(2):
        graph.connect(blocks.vector_source_c(X[port], False, 1, tags), (sink, port))
    run(graph)
    written = json.loads((tmp_path / "x.sigmf-meta").read_text())
    assert written["global"]["core:sample_rate"] == 48e3
    assert [(c["core:sample_start"], c["core:frequency"], len(c["spatial:element_geometry"]))
            for c in written["captures"]] == [(0, 434.22e6, 2), (9, 434.22e6, 2)]


def test_a_paced_source_is_no_faster_than_its_rate(tmp_path):
    stem = write_sigmf(tmp_path / "x", X, extra={"core:sample_rate": 10_000})
    start = time.monotonic()
    np.testing.assert_array_equal(play(subspace.recording_source(stem, paced=True), 4)[0], X)
    assert time.monotonic() - start >= 0.3
