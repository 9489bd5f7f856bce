# SPDX-License-Identifier: GPL-3.0-or-later
"""The survey's table: a circle of five at 2.4 MS/s, with a tuner's faults."""
from collections import Counter
from pathlib import Path

import numpy as np
from gnuradio import subspace

from air import busy
from surveys import Score, sent_by

from .tables import scaled, table, write_tables

RATE = 2.4e6
ARRAY = subspace.Array.uca(5, 0.36)


def simulated_band(seed: int) -> Counter:
    scene = subspace.Scene(ARRAY, subspace.busy_band(seed), "tuner", seed=seed)
    samples = round(1.4 * RATE)
    return Score(sent_by(scene, samples, RATE),
                 subspace.survey(scene.generate(samples), RATE, ARRAY)).counts


def other_band(seed: int) -> Counter:
    air = busy(seed)
    return Score(air.sent, subspace.survey(air.received(), RATE, air.array)).counts


def busy_bands(trials: float) -> str:
    rows = []
    for scene in simulated_band, other_band:
        counts = sum((scene(100 + seed) for seed in range(scaled(30, trials))), Counter())
        rows.append([scene.__name__, *(str(counts[key]) for key in (
            "scenes", "sent", "right", "missed", "bearing", "edges", "bandwidth", "extra",
            "grouped"))])
    return table(["", "Scenes", "Sent", "Right", "Missed", "Bearing off", "Edges off",
                  "Bandwidth off", "Extra", "Scenes with the ten emitters"], rows)


def channels_and_rates(trials: float) -> str:
    def share_right(rate: float, channels: int) -> str:
        scenes = (busy(100 + seed, rate, channels) for seed in range(scaled(10, trials)))
        counts = sum((Score(air.sent, subspace.survey(air.received(), rate, air.array)).counts
                      for air in scenes), Counter())
        return f"{counts['right']} of {counts['sent']}, and {counts['extra']} extra"

    counts = 2, 3, 5, 16
    return table(["kS/s", *(f"{channels} channels" for channels in counts)],
                 [[f"{rate / 1e3:.0f}", *(share_right(rate, channels) for channels in counts)]
                  for rate in (48e3, 250e3, RATE)])


def finds_weak_signal(seed: int) -> bool:
    rng = np.random.default_rng(seed)
    offset = rng.uniform(-0.38, 0.38)
    weak = subspace.Emitter(rng.uniform(-180, 180), -12 + 10 * np.log10(9e3 / RATE), offset=offset,
                            bandwidth=9e3 / RATE, start=int(rng.uniform(0, 3e5)), duration=RATE / 2)
    x = subspace.Scene(ARRAY, [weak], "tuner", seed=seed).generate(1_700_000)
    found = subspace.survey(x, RATE, ARRAY)
    return any(abs(each.offset_hz - offset * RATE) < 9e3 for each in found)


def extremes(trials: float) -> str:
    seeds = range(scaled(30, trials))
    entries = sum(len(subspace.survey(subspace.Scene(
        ARRAY, [], "tuner,sky:10" if seed % 2 else "tuner", seed=seed).generate(4_800_000), RATE,
        ARRAY)) for seed in seeds)
    return table(["", ""], [
        ["9 kHz for 0.5 s at -12 dB", f"{sum(map(finds_weak_signal, seeds))} of {len(seeds)}"],
        [f"Entries in {2 * len(seeds)} s of empty air", str(entries)]])


def draw(folder: Path, trials: float) -> None:
    write_tables(folder / "survey.md", {
        "Busy bands": busy_bands, "Channels and rates": channels_and_rates, "Extremes": extremes},
        trials)
