# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace demo: a survey of a simulated busy band."""

import itertools
from argparse import Namespace
from pathlib import Path

from matplotlib.figure import Figure

from .. import subspace_python as native
from . import jammer_demo, plots, survey_plot, survey_text, text
from .inputs import Input
from .outputs import claim
from .survey import run_survey

CHANNELS = 5
SAMPLE_RATE = 2.4e6
FREQUENCY = 433.92e6
SAMPLES = 3_600_000


def survey_busy_band(seed: int) -> Figure:
    array = native.Array.uca(CHANNELS, 0.25, FREQUENCY, metres=True)
    emitters = native.busy_band(seed)
    scene = native.scene_source(array, emitters, "tuner", seed=seed, samples=SAMPLES,
                                sample_rate=SAMPLE_RATE)
    source = Input("demo", scene, "simulated", CHANNELS, SAMPLE_RATE, FREQUENCY, array, SAMPLES)
    block = native.survey(array, SAMPLE_RATE, FREQUENCY, keep_picture=True)
    if not run_survey(source, block):
        raise KeyboardInterrupt

    sent = native.Scene(array, emitters, seed=seed).transmissions(SAMPLES)
    lowest = {each.emitter: each for each in sorted(sent, key=lambda each: -each.offset)}
    by_frequency = [emitters[each.emitter]
                    for each in sorted(lowest.values(), key=lambda each: each.offset)]
    print(f"A circle of {CHANNELS} antennas hears a simulated band, through a tuner with ripple, "
          "spurs and coupling.", "The settings are the defaults: no count, channel or squelch is "
          "given.", "", *survey_text.summary_lines(block, source), "",
          f"The truth is {text.plural(len(emitters), 'emitter')} and "
          f"{text.plural(len(sent), 'transmission')}. Their bearings, in the order of frequency:",
          "  " + "  ".join(f"{emitter.azimuth_deg:+.0f}°" for emitter in by_frequency),
          sep="\n", flush=True)
    return survey_plot.picture(block, source, "Ten transmitters in 2.4 MHz, as five antennas hear "
                               "them, coloured by bearing")


def free_name() -> Path:
    names = (Path(f"demo-{number}.png" if number > 1 else "demo.png")
             for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def run(options: Namespace) -> None:
    path = options.plot or (Path("demo.png") if options.force else free_name())
    claim([path], options.force)
    plots.save((jammer_demo.run if options.jammer else survey_busy_band)(options.seed), path)
    print(f"\nWrote {path}")
