# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace calibrate."""

from argparse import Namespace

import numpy as np
from gnuradio import blocks, gr

from .. import subspace_python as native
from . import text
from .inputs import Input, array_for, open_input, require_channels
from .outputs import claim
from .pipeline import connect_input
from .running import run_graph

USUAL_SAMPLES = 1 << 18
MOST_VALUES = 1 << 24  # over all channels


def capture(source: Input, samples: int) -> np.ndarray:
    graph = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(source.channels)]
    connect_input(graph, source, sinks, samples)
    if not run_graph(graph, [source.source], lambda: None):
        raise KeyboardInterrupt
    return np.array([np.array(sink.data(), np.complex64) for sink in sinks])


def run(options: Namespace) -> None:
    if options.array and not options.pilot:
        options.usage_error("--array is for a pilot, so it needs --pilot")
    source = open_input(options)
    require_channels(source)
    array = array_for(options, source) if options.pilot else None
    claim([options.out], options.force, options.inputs)

    wanted = options.duration.samples(source.sample_rate) if options.duration else USUAL_SAMPLES
    azimuth, elevation = options.pilot or (0, 0)
    calibration = native.estimate_calibration(
        capture(source, min(wanted, MOST_VALUES // source.channels)), array, azimuth, elevation,
        source.frequency, source.sample_rate, source.time_s or None)
    if options.out:
        calibration.save(options.out, options.force)

    measured = zip(calibration.gain_db, calibration.phase_deg, calibration.delay_samples,
                   calibration.coherence)
    rows = [[str(index), f"{gain:+7.2f}", f"{phase:+8.2f}", f"{delay:+9.3f}", f"{coherence:.3f}"]
            for index, (gain, phase, delay, coherence) in enumerate(measured)]
    titles = ["channel", "gain (dB)", "phase (°)", "delay (samples)", "coherence"]
    print(text.heading(source), *text.table([titles, *rows]),
          f"Wrote {options.out}" if options.out else "Not saved: give --out FILE", sep="\n")
