# SPDX-License-Identifier: GPL-3.0-or-later
"""Bearings of known emitters on the ellipsoid. Run as a script, it prints the manual's table."""
import json

import numpy as np
from geographiclib.geodesic import Geodesic
from gnuradio import subspace

EARTH = Geodesic.WGS84
FOX = (48.0225, 11.0161)
START = 1_800_000_000


def travel(point, bearing, metres):
    end = EARTH.Direct(*point, bearing, metres)
    return end["lat2"], end["lon2"]


def way(start, end):
    """The true bearing, and the metres."""
    line = EARTH.Inverse(*start, *end)
    return line["azi1"], line["s12"]


def record(station, place, bearing, time_s=0.0, error=1.0, **more):
    return json.dumps({
        "time_s": START + time_s, "duration_s": 0.5, "frequency_hz": 434.17e6, "bandwidth_hz": 1e4,
        "error_deg": error, "trusted": True, "station": str(station), "latitude_deg": place[0],
        "longitude_deg": place[1], "true_bearing_deg": bearing % 360, **more})


def locate(records, **settings):
    locator = subspace.Locator(**settings)
    for each in records:
        locator.add_json(each)
    return locator.fixes()


def miss(fix, truth=FOX):
    """In metres, and in units of the ellipse."""
    bearing, metres = way((fix.latitude_deg, fix.longitude_deg), truth)
    angle = np.radians(bearing - fix.orientation_deg)
    return metres, metres * np.hypot(np.cos(angle) / fix.major_m, np.sin(angle) / fix.minor_m)


def around(count, rng):
    return [(k, travel(FOX, 300 * k / max(count, 3) + rng.uniform(0, 30), rng.uniform(2e3, 6e3)))
            for k in range(count)]


def drive(count, rng):
    start, heading = travel(FOX, 225, 3000), rng.uniform(80, 100)
    return [("CAR", travel(start, heading, 4000 * k / count)) for k in range(count)]


SCENES = {
    "2 stations, a bearing each": (around, 2, 1),
    "3 stations, a bearing each": (around, 3, 1),
    "3 stations, 20 bearings each": (around, 3, 20),
    "5 stations, a bearing each": (around, 5, 1),
    "10 stations, a bearing each": (around, 10, 1),
    "a drive of 4 km, 60 bearings": (drive, 60, 1),
}


def score(name, wild_share, trials):
    """The error over the bound, and the shares of ellipses that hold and of trials with one fix."""
    layout, count, repeats = SCENES[name]
    rng = np.random.default_rng(count + repeats)
    ratios, inside = [], []
    for _ in range(trials):
        looks = [(station, place, *way(place, FOX)) for station, place in layout(count, rng)]
        information = sum(repeats * np.outer(v, v) for v in (
            np.array([np.cos(np.radians(b)), -np.sin(np.radians(b))]) / (r * np.radians(1))
            for _, _, b, r in looks))
        total = count * repeats
        wild = rng.permutation(total) < round(wild_share * total)
        errors = np.where(wild, rng.uniform(0, 360, total), rng.standard_normal(total))
        found = [fix for fix in locate(
            record(station, place, bearing + errors[k], k if station == "CAR" else k // count)
            for k, (station, place, bearing, _) in enumerate(looks * repeats)) if not fix.reason]
        if len(found) == 1:
            metres, ellipses = miss(found[0])
            ratios.append(metres**2 / np.trace(np.linalg.inv(information)))
            inside.append(ellipses <= 1)
    return np.sqrt(np.mean(ratios)), np.mean(inside), len(ratios) / trials


if __name__ == "__main__":
    for scene, (_, stations, each) in SCENES.items():
        cells = ["{:.2f} | {:.1%} | {:.1%}".format(*score(scene, share, 400))
                 if share == 0 or stations * each >= 5 else " | | " for share in (0, 0.2)]
        print(f"| {scene} | {' | '.join(cells)} |".replace("%", " %"))
