# SPDX-License-Identifier: GPL-3.0-or-later
"""The gr-subspace command, as a user runs it."""
import csv
import fcntl
import json
import os
import pty
import re
import resource
import signal
import struct
import subprocess
import termios
from pathlib import Path

import numpy as np
import pytest
from gnuradio import subspace

from command import LAUNCHER, azimuths, decisions, gr_subspace
from flowgraphs import wait_until
from heimdall import server, v1_frame

PNG = b"\x89PNG"


@pytest.fixture(autouse=True)
def scene(tmp_path, monkeypatch):
    """Four windows of sources at -20 and 35 degrees, as scene.sigmf-meta in the current folder."""
    monkeypatch.chdir(tmp_path)
    gr_subspace("simulate", "scene", "--duration", 32768)


def assert_bearings(found, truth, windows, tolerance=0.5):
    assert [azimuths(d) for d in found] == [pytest.approx(truth, abs=tolerance)] * windows


def test_the_demo_prints_truth_beside_result_and_draws():
    text = gr_subspace("demo", "--jammer").stdout
    counts = re.findall(r"^\d\.\d\d-\d\.\d\d +(\d) +(\d) ", text, re.MULTILINE)
    assert counts == [(count, count) for count in "12321"]
    assert len(re.findall(r"(QPSK|FM) +(\S+°) +\2", text)) == 4
    assert "missed" not in text
    assert Path("demo.png").read_bytes().startswith(PNG)


def test_results_for_programs_and_for_people():
    assert_bearings(decisions("recover", "scene"), [-20, 35], 4)
    text = gr_subspace("recover", "scene", "--plot", "a.png", "--csv", "a.csv").stdout
    assert "4 windows: 2 emitters in 100 %" in text and "azimuth -20.0°" in text
    assert len(text.splitlines()) < 12
    assert Path("a.png").read_bytes().startswith(PNG)
    assert len(list(csv.DictReader(open("a.csv")))) == 8


def test_people_are_told_of_grating_lobes():
    gr_subspace("simulate", "wide", "--array", "ula:1", "--source", "30:20", "--duration", 8192)
    assert re.search(r"\+30\.0° or -30\.0°|-30\.0° or \+30\.0°",
                     gr_subspace("recover", "wide").stdout)
    assert " or " not in gr_subspace("recover", "scene").stdout


def test_every_format_gives_the_same_result():
    x = subspace.Recording("scene").read()
    np.save("x.npy", x)
    for channel, row in enumerate(x):
        row.tofile(f"{channel}.cf32")
    Path("frames").mkdir()
    for index, frame in enumerate(np.split(x, 16, axis=1)):
        Path(f"frames/take_{index}.iqf").write_bytes(v1_frame(frame, index))
    expected = [azimuths(d) for d in decisions("recover", "scene")]
    for inputs in ["x.npy"], [f"{channel}.cf32" for channel in range(8)], ["frames"]:
        found = decisions("recover", *inputs, "--array", "ula:0.5")
        np.testing.assert_allclose([azimuths(d) for d in found], expected, atol=1e-6)


def test_units_of_frequency_length_and_time():
    found = decisions("recover", "scene", "--freq", "433.92M", "--rate", "2M", "--window",
                      "8.192ms",
                      "--array", "ula:34.545cm", "--sector", "-60:60")
    assert_bearings(found, [-20, 35], 2)
    assert (found[1]["frequency_hz"], found[1]["sample_start"]) == (433.92e6, 16384)


def test_training_and_waveforms():
    gr_subspace("simulate", "jammer", "--jammer", 60, "--take", 1, "--duration", 8192)
    gr_subspace("simulate", "both", "--jammer", 60, "--source", "-10:5:tone", "--duration", 32768)
    found = decisions("recover", "both", "--train", "jammer", "--out", "wave")
    assert_bearings(found, [-10], 4)
    assert [path.name for path in Path().glob("wave*meta")] == ["wave-0.sigmf-meta"]
    wave = subspace.Recording("wave-0").read()[0]
    assert len(wave) == 32768 and np.std(abs(wave)) < 0.25 * np.mean(abs(wave))


def test_a_noise_capture_finds_what_the_default_misses():
    receiver = "--impair", "corr:3", "--duration", 16 * 8192
    gr_subspace("simulate", "quiet", "--noise-only", "--take", 1, *receiver)
    gr_subspace("simulate", "faint", "--source", "20:-15", *receiver)
    assert_bearings(decisions("recover", "faint", "--noise", "quiet"), [20], 16, 3)


def test_calibration_from_a_pilot_mends_the_bearings():
    receiver = "--impair", "gain:3,phase,skew", "--duration", 32768
    gr_subspace("simulate", "pilot", "--source", "25:25,bandwidth=500k", *receiver)
    gr_subspace("simulate", "air", "--source", "-40:10,bandwidth=500k", "--take", 1, *receiver)
    gr_subspace("calibrate", "pilot", "--pilot", 25, "--out", "receiver.json")
    found = decisions("recover", "air", "--calibration", "receiver.json")
    assert_bearings(found, [-40], 4)
    assert all(d["trusted"] and d["sources"][0]["fit"] > 0.99 for d in found)
    retuned = decisions("recover", "air", "--calibration", "receiver.json", "--freq", "440M")
    assert {d.get("untrusted_reason") for d in retuned} == {"retuned since calibration"}


def test_info_names_the_format_and_the_faulty_channels():
    gr_subspace("simulate", "faulty", "--impair", "dead,slip:77", "--duration", 32768)
    text = gr_subspace("info", "faulty").stdout
    for fact in "SigMF", "433.92 MHz", "Channel 0 is dead", "Channel 7 is slipped by 77":
        assert fact in text
    assert decisions("info", "faulty")[0]["channels"][7]["delay_samples"] == 77


def test_the_occupancy_map_in_its_three_forms():
    gr_subspace("simulate", "band", "--source", "10:5,offset=250k,bandwidth=40k,start=0.065536s",
                "--duration", 131072)
    gr_subspace("recover", "band", "--bands", 8, "--map", "map.json", "--plot", "map.png",
                "--annotations", "map.sigmf-meta")
    assert json.loads(Path("map.json").read_text())["count"] == [[0] * 8, [0] * 6 + [1, 0]]
    (mark,) = json.loads(Path("map.sigmf-meta").read_text())["annotations"]
    assert mark["core:freq_lower_edge"] < 434.17e6 < mark["core:freq_upper_edge"]
    assert Path("map.png").read_bytes().startswith(PNG)


@pytest.mark.parametrize("arguments, status, cause", [
    ("sense nothing.sigmf-meta", 1, "nothing.sigmf-meta"),
    ("sense broken.sigmf-meta", 1, "broken.sigmf-meta"),
    ("sense scene --duration 5", 1, "gave no decision"),
    ("sense scene --bands 5000", 1, "bands is 5000, but must be from 1 to 1024"),
    ("sense scene --frame-len 16777216", 1, "frame_len x frames"),
    ("sense wide.npy", 1, "256"),
    ("sense huge.sigmf-meta", 1, "huge.sigmf-meta"),
    ("sense scene --csv /dev/full", 1, "No space left"),
    ("sense scene --plot full.png --force", 1, "No space left"),
    ("sense scene --csv broken.sigmf-meta", 1, "exists: give --force"),
    ("simulate scene", 1, "exists: give --force"),
    ("recover scene --array ula:1e6", 1, "wavelengths"),
    ("recover scene --freq fast", 2, "not a frequency"),
    ("recover", 2, "INPUT"),
])
def test_a_fault_is_one_line_under_a_memory_cap(arguments, status, cause):
    Path("broken.sigmf-meta").write_text('{"global": ')
    Path("full.png").symlink_to("/dev/full")
    np.save("wide.npy", np.ones((300, 999), np.complex64))
    with open("huge.sigmf-meta", "w") as file:
        file.truncate(2**32)
    done = gr_subspace(*arguments.split(), status=status, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_DATA, (2**30, 2**30)))
    assert len(done.stderr.splitlines()) == 1 and cause in done.stderr
    assert Path("broken.sigmf-meta").read_text() == '{"global": '


def start_on_a_long_file(*options, **streams):
    os.truncate("scene.sigmf-data", 2**36)
    return subprocess.Popen([LAUNCHER, "recover", "scene", *options], **streams)


def test_a_closed_pipe_ends_quietly():
    with start_on_a_long_file("--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["count"] == 2
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (0, b"")


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_leaves_valid_files():
    terminal, errors = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with start_on_a_long_file("--csv", "a.csv", "--map", "a.json", stdout=subprocess.DEVNULL,
                              stderr=errors, start_new_session=True) as process:
        wait_until(lambda: b"%" in os.read(terminal, 4096))
        process.send_signal(signal.SIGTERM if signal.getsignal(signal.SIGINT) == signal.SIG_IGN
                            else signal.SIGINT)
        assert process.wait(30) == 130
    assert len({len(row) for row in csv.reader(open("a.csv"))}) == 1
    assert json.loads(Path("a.json").read_text())["count"][0] == [2]


def test_a_kraken_by_its_address():
    array = subspace.Array.uca(5, 0.25, 433e6, metres=True)
    x = subspace.Scene(array, [subspace.Emitter(120, 10)]).generate(8 * 5120)
    frames = [v1_frame(part, index) for index, part in enumerate(np.split(x, 4, axis=1))]
    with server(1, frames[:1], frames) as radio:
        found = decisions("recover", f"kraken://127.0.0.1:{radio.port}", "--array", "uca:0.25m",
                          "--duration", 4 * 5120)
    assert_bearings(found, [120], 4)


@pytest.mark.parametrize("name", "118 119 123 137 101 117 two empty-band".split())
def test_every_window_of_the_aalto_recordings(shared, name):
    truth = json.loads((shared / "recordings/truth.json").read_text())[f"aalto-{name}"]
    found = decisions("recover", shared / f"recordings/aalto-{name}.sigmf-meta")
    assert {d["count"] for d in found} == {truth["count"]}
    assert_bearings(found, truth["azimuth_deg"], len(found), 3)
