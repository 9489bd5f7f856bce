# SPDX-License-Identifier: GPL-3.0-or-later
import json
import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace

from signals import band, delayed, noise, tag, tags_of, through

GAIN_DB = np.array([0, -3, 2.5, 6])
PHASE_DEG = np.array([0, 180, -179.8, 41])
DELAY = np.array([0, 0.5, -288.3, 4000.25])


def splitter(rng, signal, delays=DELAY, snr_db=20, response=1):
    x = np.array([delayed(signal, delay) for delay in delays]) * np.reshape(response, (-1, 1))
    x += noise(rng, *x.shape) * 10 ** (-snr_db / 20)
    return x * (10 ** (GAIN_DB / 20) * np.exp(1j * np.radians(PHASE_DEG)))[:, None]


def check(found, delays=DELAY):
    assert np.abs((found.phase_deg - PHASE_DEG + 180) % 360 - 180).max() < 1
    np.testing.assert_allclose(found.delay_samples, delays, atol=0.05)
    np.testing.assert_allclose(found.gain_db, GAIN_DB, atol=0.1)


@pytest.mark.parametrize("width, snr_db", [(1, 20), (0.8, 5), (0.25, 20), (0.1, 20)])
def test_a_noise_source_gives_gain_phase_and_delay(width, snr_db):
    rng = np.random.default_rng(1)
    x = splitter(rng, band(rng, 32768, width), snr_db=snr_db)
    check(subspace.estimate_calibration(x + noise(rng, 4, 1)))


def test_phases_that_jitter_around_180_degrees_do_not_average_to_0():
    rng = np.random.default_rng(2)
    x = splitter(rng, band(rng, 32768))
    jitter = np.repeat(rng.normal(0, np.radians(5), (4, 512)), 64, axis=1)
    check(subspace.estimate_calibration(x * np.exp(1j * jitter)))


@pytest.mark.parametrize("frequency", [0, 0.1234])
def test_a_pilot_tone_gives_gain_and_phase_without_its_steering(frequency):
    rng = np.random.default_rng(3)
    array = subspace.Array.uca(4, 0.4)
    tone = np.exp(2j * np.pi * frequency * np.arange(8192))
    x = splitter(rng, tone, np.zeros(4), response=array.steering(35))
    check(subspace.estimate_calibration(x, array, azimuth_deg=35), np.zeros(4))


def test_what_cannot_be_calibrated_is_refused():
    rng = np.random.default_rng(4)
    x = splitter(rng, band(rng, 16384))
    for bad, reason in [(0, "channels 0 and 2"), (noise(rng, 16384), "0 and 2"), (np.nan, "NaN")]:
        x[2] = bad
        with pytest.raises(ValueError, match=reason):
            subspace.estimate_calibration(x)
    with pytest.raises(ValueError, match="at least 1024"):
        subspace.estimate_calibration(x[:, :100])


@pytest.fixture
def saved(tmp_path):
    rng = np.random.default_rng(5)
    x = splitter(rng, band(rng, 32768), snr_db=40)
    path = tmp_path / "calibration.json"
    subspace.estimate_calibration(x, frequency=433.92e6).save(path)
    return path


def test_the_file_is_versioned_and_kept(saved):
    document = json.loads(saved.read_text())
    assert (document["version"], document["frequency_hz"]) == (1, 433.92e6)
    loaded = subspace.Calibration.load(saved)
    check(loaded)
    assert loaded.time_s == pytest.approx(time.time(), abs=60)
    with pytest.raises(FileExistsError):
        loaded.save(saved)
    loaded.save(saved, overwrite=True)
    assert list(saved.parent.iterdir()) == [saved]
    with pytest.raises(OSError, match="No space left"):
        loaded.save("/dev/full")


def test_the_block_undoes_a_calibration_however_it_is_fed(saved):
    rng = np.random.default_rng(6)
    signal = band(rng, 40_000, 0.8)
    x = splitter(rng, signal, snr_db=100)
    y, _ = through(subspace.align(4, saved), x)
    assert np.abs(y - signal)[:, 400:-4100].std(axis=1).max() < 0.005
    np.testing.assert_array_equal(through(subspace.align(4, saved), x, chunk=333)[0], y)


def test_a_retune_makes_the_calibration_stale(saved):
    tags = [tag(0, "rx_freq", 433.92e6), tag(700, "rx_freq", 434e6), tag(900, "other", 1)]
    _, sink = through(subspace.align(4, saved), np.ones((4, 1000)), tags)
    assert tags_of(sink, "calibration_stale") == [(700, True)]
    assert tags_of(sink, "other") == [(900, 1)]


def calibrate_in_flowgraph(block, x, tags=()):
    graph, reports = gr.top_block(), blocks.message_debug()
    graph.msg_connect(block, "calibration", reports, "store")
    y, sink = through(block, x, tags, graph=graph)
    assert reports.num_messages() == 1
    return y, sink, pmt.to_python(reports.get_message(0))


def test_a_tag_calibrates_and_clears_staleness(saved, tmp_path):
    rng = np.random.default_rng(7)
    signal = band(rng, 70_000, 0.8)
    block = subspace.align(4, saved, output_file=tmp_path / "new.json")
    tags = [tag(0, "rx_freq", 1e9), tag(1000, "calibrate", True)]
    y, sink, report = calibrate_in_flowgraph(block, splitter(rng, signal, DELAY / 2), tags)
    check(subspace.Calibration.load(tmp_path / "new.json"), DELAY / 2)
    assert report["frequency_hz"] == 1e9
    assert tags_of(sink, "calibration_stale") == [(0, True), (1000 + 32768, False)]
    np.testing.assert_allclose((y - signal)[:, 34_000:-4100].std(axis=1), 0.1, rtol=0.1)


def test_a_message_calibrates_on_a_pilot():
    rng = np.random.default_rng(8)
    array = subspace.Array.ula(4)
    block = subspace.align(4)
    block.set_pilot(array, 0)
    block._post(pmt.intern("calibrate"), pmt.to_pmt({"azimuth_deg": -20.0}))
    calibrate_in_flowgraph(block, splitter(rng, band(rng, 20_000), response=array.steering(-20)))
    check(block.current_calibration())


def test_a_failed_calibration_keeps_the_old_one(saved):
    block = subspace.align(4, saved)
    block.calibrate()
    *_, report = calibrate_in_flowgraph(block, noise(np.random.default_rng(9), 4, 40_000))
    assert "share no single signal" in report["error"]
    check(block.current_calibration())


@pytest.mark.parametrize(
    "content, correction",
    [
        ("1 0\n2 0.5\n0.5 -3\n", [1, np.exp(-0.5j) / 2, np.exp(3j) * 2]),
        ("\ufeff0\r\n\r\n-1.5\r\n", [1, 1, np.exp(-1.5j)]),
    ],
)
def test_gr_doa_files_are_applied_with_their_own_signs(tmp_path, content, correction):
    (tmp_path / "doa.cfg").write_text(content)
    y, _ = through(subspace.align(3, tmp_path / "doa.cfg"), np.ones((3, 10)))
    np.testing.assert_allclose(y[:, 5], correction, rtol=1e-6)


@pytest.mark.parametrize(
    "content, reason",
    [
        ("", "number of channels is 0"),
        ("1 0\n1\n", "line 2"),
        ("0,5\n", '"0,5"'),
        ("1 0\n0 0\n", "gain is 0"),
        ("1 0\n1 0\n", "calibrates 2 channels, but there are 3"),
        ('{"format": "gr-subspace calibration", "version": 3}', "version is 3"),
        ('{"format": ', "not valid JSON"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, content, reason):
    (tmp_path / "bad").write_text(content)
    with pytest.raises(ValueError, match=f"bad: .*{reason}"):
        subspace.align(3, tmp_path / "bad")
