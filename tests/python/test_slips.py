# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from gnuradio import subspace

from figures.trust import through_recovery
from signals import arriving, band, delayed, noise, tags_of, through

LENGTH = 1 << 15


def received(rng, signal, delays, snr_db=10):
    rows = [np.roll(signal, delay) * np.exp(2j * np.pi * rng.random()) for delay in delays]
    return 10 ** (snr_db / 20) * np.array(rows) + noise(rng, len(delays), len(signal))


@pytest.mark.parametrize(
    "delays, expected",
    [
        ([0, 4096, 0, -4096, 0], None),
        ([700, 0, 0, 0], None),
        ([0, 0, 1, 0, -2], None),
        ([0, -37], None),
        ([5, 5, 5, 0], [0, 0, 0, -5]),
        ([0, 100, -300, 3000], None),
    ],
)
@pytest.mark.parametrize("snr_db", [-6, 40])
def test_slips_are_measured_against_the_majority(delays, expected, snr_db):
    rng = np.random.default_rng(1)
    x = received(rng, band(rng, LENGTH), delays, snr_db)
    assert subspace.find_slips(x) == [(0, expected or delays)]


@pytest.mark.parametrize("width, delay", [(0.5, 3), (0.25, -50), (1 / 16, 900), (1 / 50, -2000)])
def test_narrow_signals_show_slips(width, delay):
    rng = np.random.default_rng(2)
    x = received(rng, band(rng, LENGTH, width, 0.1), [0, 0, delay, 0], 20)
    assert subspace.find_slips(x) == [(0, [0, 0, delay, 0])]


@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
def test_a_spur_dc_and_a_dead_channel_do_not_hide_a_slip(scale):
    rng = np.random.default_rng(3)
    x = received(rng, band(rng, LENGTH), [0, 0, 0, 250, 0])
    x += 300 * np.exp(0.7j * np.arange(LENGTH)) + 100
    x[0] = 0
    assert subspace.find_slips(x * scale) == [(0, [0, 0, 0, 250, 0])]


def mixed(rng, channels, signals):
    return noise(rng, channels, len(signals)) @ np.array(signals)


def plane_waves(rng, channels, signals):
    return np.exp(2j * np.pi * rng.random((channels, len(signals)))) @ np.array(signals)


def echoes(rng, lags):
    signal = band(rng, LENGTH)
    return [np.roll(signal, lag) for lag in lags]


def tones(rng, count):
    return np.exp(2j * np.pi * rng.random((count, 1)) * np.arange(LENGTH))


def cancelling(channels, first, second):
    """The correlations of neighbouring channels sum to 0 at lag 0."""
    return first + np.outer((-1) ** np.arange(channels), second)


def impulses(rng, channels):
    x = np.zeros((channels, LENGTH))
    x[np.arange(channels), rng.integers(2000, 6000, channels)] = 1e4
    return x


IN_STEP = {
    "noise": lambda rng, n: np.zeros((n, LENGTH)),
    "tone": lambda rng, n: mixed(rng, n, tones(rng, 1)),
    "tones": lambda rng, n: plane_waves(rng, n, tones(rng, 3)),
    "periodic": lambda rng, n: mixed(rng, n, [np.tile(noise(rng, 512), LENGTH // 512)]),
    "chirp": lambda rng, n: mixed(rng, n, [np.exp(1e-3j * np.arange(LENGTH) ** 2)]),
    "narrow": lambda rng, n: mixed(rng, n, [band(rng, LENGTH, 0.01, 0.2)]),
    "far echo": lambda rng, n: plane_waves(rng, n, echoes(rng, [0, 700])),
    "near echoes": lambda rng, n: plane_waves(rng, n, echoes(rng, [0, 1, 3, 4])),
    "far echoes": lambda rng, n: plane_waves(rng, n, echoes(rng, [0, 90, 300])),
    "cancelling echo": lambda rng, n: cancelling(n, *echoes(rng, [0, 200])),
    "cancelling sources": lambda rng, n: cancelling(n, band(rng, LENGTH), band(rng, LENGTH)),
    "adjacent bands": lambda rng, n: plane_waves(
        rng, n, [band(rng, LENGTH, 0.1, centre) for centre in (-0.1, 0, 0.1)]
    ),
    "an echo where the direct path fades": lambda rng, n: np.c_[
        [0.2] + [1] * (n - 1), [1] + [0.2] * (n - 1)] @ np.array(echoes(rng, [0, 1000])) * 5,
    "narrow noise of their own": lambda rng, n: 1e5 * np.array(
        [band(rng, LENGTH, 1 / 64) for _ in range(n)]),
    "impulses": impulses,
    "impulses under a tone": lambda rng, n: impulses(rng, n) + 1e4 * mixed(rng, n, tones(rng, 1)),
}


@pytest.mark.parametrize("scene", IN_STEP)
def test_channels_in_step_are_left_alone(scene):
    rng = np.random.default_rng(4)
    for channels, level in [(2, 1), (2, 300), (3, 10), (4, 0.3), (5, 100)]:
        x = level * IN_STEP[scene](rng, channels) + noise(rng, channels, LENGTH)
        assert subspace.find_slips(x) == []


@pytest.mark.parametrize("channels", [2, 5])
def test_slips_that_come_and_go_are_followed(channels):
    rng = np.random.default_rng(5)
    x = received(rng, band(rng, 200_000), [0] * channels)
    x[1, 50_000:120_000] = x[1, 50_300:120_300].copy()
    (start, delays), (end, restored) = subspace.find_slips(x)
    assert delays == [0, -300] + [0] * (channels - 2) and restored == [0] * channels
    assert abs(start - 50_000) <= 8192 and abs(end - 120_000) <= 8192


def test_a_slip_is_found_when_the_signal_starts_after_nan_and_noise():
    rng = np.random.default_rng(6)
    x = received(rng, band(rng, 120_000) * (np.arange(120_000) > 60_000), [0, 80])
    x[:, 100:200] = np.nan
    assert [delays for _, delays in subspace.find_slips(x)] == [[0, 80]]


@pytest.mark.parametrize("chunk", [None, 777])
def test_the_block_realigns_from_the_first_sample_and_keeps_the_length(chunk):
    rng = np.random.default_rng(7)
    x = received(rng, band(rng, 30_001), [0, -288, 0, 4096]).astype(np.complex64)
    expected = x.copy()
    expected[1] = np.r_[np.zeros(288), x[1, :-288]]
    expected[3] = np.r_[x[3, 4096:], np.zeros(4096)]
    y, sink = through(subspace.align(4), x, chunk=chunk)
    np.testing.assert_array_equal(y, expected)
    assert tags_of(sink) == [(0, "channel_delays", [0, -288, 0, 4096])]


@pytest.mark.parametrize("length", [0, 1, 5000])
def test_the_block_passes_short_streams_whole(length):
    x = noise(np.random.default_rng(8), 3, length).astype(np.complex64)
    np.testing.assert_array_equal(through(subspace.align(3), x)[0], x)


def test_the_block_ends_with_its_shortest_input():
    x = noise(np.random.default_rng(9), 2, 100_000).astype(np.complex64)
    y, _ = through(subspace.align(2), [x[0], x[1, :300]])
    np.testing.assert_array_equal(y, x[:, :300])


def test_realignment_can_be_turned_off():
    rng = np.random.default_rng(10)
    x = received(rng, band(rng, 20_000), [0, 50]).astype(np.complex64)
    np.testing.assert_array_equal(through(subspace.align(2, realign=False), x)[0], x)


@pytest.mark.parametrize("channels, width", [(2, 1), (2, 0.5), (4, 1), (5, 0.2)])
@pytest.mark.parametrize("delay", [18.3, 18.5, -700.8, 5.6])
def test_a_fractional_slip_is_undone(channels, width, delay):
    rng = np.random.default_rng(11)
    signal = band(rng, LENGTH, width)
    x = 10 * np.array([delayed(signal, delay * (c == 1)) for c in range(channels)])
    x += noise(rng, *x.shape)
    ((_, found),) = subspace.find_slips(x, fractions=True)
    assert found == pytest.approx([delay * (c == 1) for c in range(channels)], abs=0.03)
    assert {decision.count for decision in subspace.sense(x)} == {1}


def test_a_waves_way_across_the_array_is_no_slip():
    rng, line = np.random.default_rng(12), subspace.Array.ula(8, 15, 10e6, metres=True)
    signal = band(rng, 1 << 17)
    travel = -15 * np.arange(8) * np.sin(np.radians(50)) / 299792458 * 10e6
    x = 10 * arriving(signal, line.steering(50), travel)
    results = through_recovery(x + noise(rng, *x.shape), line, bands=16, frames=8, sample_rate=10e6)
    assert {channel.state for result in results for channel in result.channels} == {"ok"}
    assert results[8].sources[0].azimuth_deg == pytest.approx(50, abs=0.5)
