# SPDX-License-Identifier: GPL-3.0-or-later
"""Counting in sub-bands."""

import numpy as np
import pytest
from gnuradio import subspace
from gnuradio.subspace import Emitter


def occupancy(emitters, bands, channels=5, windows=1, impairments="", **settings):
    scene = subspace.Scene(subspace.Array.ula(channels), emitters, impairments, seed=4)
    x = scene.generate(windows * bands * 16 * settings.get("frame_len", 64 * channels))
    return subspace.sense(x, bands=bands, **settings)


def in_band(band, bands, azimuth, power_db, waveform="noise", width=0.7):
    shape = {} if waveform == "tone" else {"bandwidth": width / bands}
    return Emitter(azimuth, power_db, waveform, offset=(band - bands // 2) / bands, **shape)


def test_five_antennas_find_twelve_emitters():
    places = [2, 5, 7, 9, 12, 12, 16, 19, 22, 23, 27, 30]
    azimuths = [-50, 20, -10, 45, -30, 25, 0, 60, -20, 35, 10, -45]
    emitters = [in_band(band, 32, azimuth, 35 if band == 22 else -5, "tone"
                        if band == 9 else "noise")
                for band, azimuth in zip(places, azimuths)]
    decisions = occupancy(emitters, 32, windows=2, impairments="gain:2,dc")
    expected = 2 * np.bincount(places, minlength=32).tolist()
    assert [d.count for d in decisions] == expected
    assert [d.occupied for d in decisions] == [count > 0 for count in expected]


@pytest.mark.parametrize("bands", [2, 3, 7, 64, 1024])
def test_a_strong_tone_shows_in_its_own_band_alone(bands):
    for band, shift in (0, 0), (bands - 1, 0.35):
        offset = (band - bands // 2 + shift) / bands
        decisions = occupancy([Emitter(10, 50 - 10 * np.log10(bands), "tone", offset=offset)],
                              bands, 2, frame_len=32, sample_rate=1e6, frequency=433e6)
        assert [d.band for d in decisions] == list(range(bands))
        (busy,) = [d for d in decisions if d.occupied]
        assert (busy.band, busy.count) == (band, 1)
        assert busy.frequency_hz == pytest.approx(433e6 + 1e6 * (band - bands // 2) / bands)


@pytest.mark.parametrize("bands", [7, 16])
@pytest.mark.parametrize("power_db", [0, 10, 40])
def test_an_iq_image_is_no_emitter_but_a_weak_one_in_the_mirror_band_is(bands, power_db):
    above, below = bands // 2 + 2, bands // 2 - 2
    emitters = [in_band(above, bands, 30, power_db), in_band(below, bands, -10, -10)]
    for count, expected in (1, [above]), (2, [below, above]):
        decisions = occupancy(emitters[:count], bands, impairments="iq")
        assert [d.band for d in decisions for _ in range(d.count)] == expected


def test_a_tone_on_the_edge_between_two_bands_is_not_lost():
    decisions = occupancy([Emitter(10, 0, "tone", offset=1.5 / 8)], 8)
    assert [d.band for d in decisions if d.count] == [5, 6]


@pytest.mark.parametrize("bands, channels", [(1, 12), (16, 4)])
def test_threads_change_nothing(bands, channels):
    emitters = [Emitter(-20, 10), in_band(3, 16, 30, 5)]
    one, three = ([d.to_json() for d in occupancy(emitters, bands, channels, 3, threads=threads)]
                  for threads in (1, 3))
    assert one == three and len(one) == 3 * bands
