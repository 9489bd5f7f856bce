# SPDX-License-Identifier: GPL-3.0-or-later
"""From bearings to a place on the map."""
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from command import gr_subspace
from fixes import FOX, SCENES, locate, miss, record, score, travel, way

WEST, EAST, NORTH = (travel(FOX, bearing, 4000) for bearing in (230, 120, 350))
OTHER = travel(FOX, 20, 1500)


@pytest.mark.parametrize("name", SCENES)
def test_good_bearings_come_near_the_bound(name):
    ratio, held, answered = score(name, 0, 100)
    assert ratio < 1.3 and held >= 0.9 and answered >= 0.98


@pytest.mark.parametrize("name", list(SCENES)[2:])
def test_a_fifth_may_be_wild(name):
    ratio, held, answered = score(name, 0.2, 100)
    assert ratio < 2 and held >= 0.9 and answered >= 0.95


@pytest.mark.parametrize("target, metres", [(FOX, 3e3), ((-33.9, 179.999), 5e4), ((84, -20), 4e5)])
def test_exact_bearings_meet_anywhere_on_earth(target, metres):
    places = [travel(target, bearing, metres) for bearing in (80, 200, 270)]
    fix, = locate(record(k, place, way(place, target)[0]) for k, place in enumerate(places))
    assert miss(fix, target)[0] < 0.1 and fix.bearings == 3


def seen(target, places, times, rng, **more):
    return [record(k, place, way(place, target)[0] + 0.3 * rng.standard_normal(), time, **more)
            for k, place in enumerate(places) for time in times]


def places_found(fixes, *targets):
    return sorted(next((k for k, target in enumerate(targets) if miss(fix, target)[0] < 100), -1)
                  for fix in fixes if not fix.reason)


def test_emitters_are_matched_by_frequency_and_by_time():
    rng = np.random.default_rng(0)
    two, three = (WEST, EAST), (WEST, EAST, NORTH)
    first = seen(FOX, two, np.arange(0, 5, 0.5), rng)
    for second in (seen(OTHER, two, np.arange(0, 5, 0.5), rng, frequency_hz=434.195e6),
                   seen(OTHER, two, np.arange(5, 10, 0.5), rng), seen(OTHER, two, [60], rng) * 4):
        assert places_found(locate(first + second), FOX, OTHER) == [0, 1]
    at_once = locate(first + seen(OTHER, two, np.arange(0, 5, 0.5), rng))
    assert places_found(at_once) == [] and "one more station" in at_once[0].reason
    at_once = locate(seen(FOX, three, range(9), rng) + seen(OTHER, three, range(9), rng))
    assert places_found(at_once, FOX, OTHER) == [0, 1]
    rare = locate(seen(FOX, three, range(50), rng) + seen(OTHER, three, [99], rng, error=0.5))
    assert places_found(rare, FOX, OTHER) == [0, 1]


def test_stations_that_listened_at_different_times():
    records = [record("A", WEST, way(WEST, FOX)[0]), record("B", EAST, way(EAST, FOX)[0], 600)]
    assert "same time" in locate(records)[0].reason
    assert places_found(locate(records, any_time=True), FOX) == [0]
    assert places_found(locate(each.replace('"B"', '"A"') for each in records), FOX) == [0]


def test_parallel_bearings_give_no_fix_and_the_reason():
    rng = np.random.default_rng(1)
    for count in [2, 3] * 50:
        fixes = locate(record(k, travel(FOX, 90, 1000 * k), rng.standard_normal())
                       for k in range(count))
        assert all(fix.reason for fix in fixes)
    assert "parallel" in locate([record("A", WEST, 0), record("B", EAST, 0)])[0].reason
    assert "parallel" in locate([record("A", WEST, 90), record("B", EAST, 88)])[0].reason
    assert "one place" in locate([record("A", WEST, 0), record("A", WEST, 50)])[0].reason


def test_random_bearings_give_no_fix():
    rng = np.random.default_rng(2)
    for count in [20, 100] * 10:
        fixes = locate(record("CAR", travel(FOX, 90, 40 * k), rng.uniform(0, 360), k)
                       for k in range(count))
        assert all(fix.reason for fix in fixes)


def test_an_error_that_stays_does_not_average_out():
    rng = np.random.default_rng(3)
    held = 0
    for stated in [0.05, 2] * 20:
        places = [travel(FOX, 60 * k + 5, 4000) for k in range(5)]
        fix, = locate(record(k, place, way(place, FOX)[0] + bias + rng.normal(0, 0.05), time,
                             stated)
                      for k, (place, bias) in enumerate(zip(places, rng.normal(0, 2, 5)))
                      for time in range(30))
        held += miss(fix)[1] <= 1
    assert held >= 34


def drive_past(targets, errors, rng):
    place = travel(FOX, 225, 3000)
    for second, error in enumerate(errors):
        place = travel(place, 80, 6000 / len(errors))
        bearing = way(place, targets[second // 10 % len(targets)])[0] + error
        yield record("CAR", place, rng.uniform(0, 360) if rng.random() < 0.2 else bearing, second)


def test_a_drive_tells_two_emitters_from_one_whose_error_wanders():
    rng = np.random.default_rng(4)
    held = 0
    for _ in range(20):
        two = locate(drive_past([FOX, OTHER], rng.standard_normal(200), rng))
        assert places_found(two, FOX, OTHER) == [0, 1]
        wandering = 3 * np.convolve(rng.standard_normal(209), np.ones(10) / np.sqrt(10), "valid")
        one, = locate(drive_past([FOX], wandering, rng))
        held += miss(one)[1] <= 1
    assert held >= 17


def test_a_line_arrays_mirror_is_named():
    def mirrored(name, place):  # both lie along the meridian that joins them
        bearing = way(place, FOX)[0]
        return record(name, place, bearing, ambiguities=[{"true_bearing_deg": -bearing % 360}])

    south = travel(FOX, 225, 3000)
    fix, = locate([mirrored("A", south), mirrored("B", travel(south, 0, 5000))])
    assert miss(fix)[0] < 1 and fix.mirrors[0][1] < south[1]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_from_samples_to_every_kind_of_map(here):
    for name, place, heading in (("W<&>", WEST, 10), ("E", EAST, 200), ("N", NORTH, -75)):
        azimuth = (way(place, FOX)[0] - heading + 180) % 360 - 180
        gr_subspace("simulate", "scene", "--array", "uca:0.4", "--channels", 5, "--source",
                    f"{azimuth}:15", "--duration", 20480, "--force")
        done = gr_subspace("recover", "scene", "--json", "--station",
                           f"{name},{place[0]},{place[1]},{heading}",
                           "--csv", f"{name[0]}.csv", "--kraken-csv", f"{name[0]}.log")
        Path(f"{name[0]}.jsonl").write_text(done.stdout + '{"sample_start": 20')
    for kind, metres in (("log", 100), ("csv", 10), ("jsonl", 10)):
        done = gr_subspace("locate", *Path().glob(f"*.{kind}"), "--json", "--geojson", "m.json",
                           "--kml", "m.kml", "--force", *["--plot", "m.png"] * (kind == "log"))
        fix = json.loads(done.stdout)
        assert way((fix["latitude_deg"], fix["longitude_deg"]), FOX)[1] < metres
    assert (fix["frequency_hz"], fix["bearings"]) == (433.92e6, 12) and "cut short" in done.stderr
    point, ellipse, *lines = json.loads(Path("m.json").read_text())["features"]
    assert point["geometry"]["coordinates"] == pytest.approx(FOX[::-1], abs=2e-4)
    east, north = np.transpose(ellipse["geometry"]["coordinates"][0]) - np.array(FOX)[::-1, None]
    assert east[:-1] @ north[1:] > east[1:] @ north[:-1] and len(lines) == 3
    assert "W<&>" in [node.text for node in ElementTree.parse("m.kml").iterfind(".//{*}name")]
    assert Path("m.png").stat().st_size > 10_000


def test_what_cannot_be_used_is_named(here):
    Path("a").write_text(record("A", WEST, 0, trusted=False) + '\n{"azimuth_deg": 3}\n')
    said = gr_subspace("locate", "a", status=1).stderr
    assert "1 untrusted" in said and "--station" in said
    Path("b").write_text("x;y\n1;2\n")
    assert "b: line 1" in gr_subspace("locate", "b", status=1).stderr
    assert "is an input" in gr_subspace("locate", "b", "--kml", "b", "--force", status=1).stderr
