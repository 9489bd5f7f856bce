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
USUAL_LISTENING_S = 10
MOST_VALUES = 1 << 24  # over all channels


def capture(source: Input, samples: int) -> np.ndarray:
    graph = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(source.channels)]
    connect_input(graph, source, sinks, samples)
    if not run_graph(graph, [source.source], lambda: None):
        raise KeyboardInterrupt
    return np.array([np.array(sink.data(), np.complex64) for sink in sinks])


def from_captures(options: Namespace, sources: list[Input]) -> native.Calibration:
    first = sources[0]
    for source in sources:
        if (source.frequency, source.sample_rate) != (first.frequency, first.sample_rate):
            raise ValueError(f"{source.name} and {first.name} differ in frequency or sample rate, "
                             "but the pilots must be heard at one tuning")
    wanted = options.duration.samples(first.sample_rate) if options.duration else USUAL_SAMPLES
    length = min(wanted, MOST_VALUES // (first.channels * len(sources)))
    settings = first.frequency, first.sample_rate, first.time_s or None
    if not options.pilot:
        return native.estimate_calibration(capture(first, length), None, 0, 0, *settings)
    azimuths, elevations = zip(*options.pilot)
    array = array_for(options, first)
    return native.estimate_calibration([capture(source, length) for source in sources], array,
                                       azimuths, elevations, *settings)


def from_air(options: Namespace, source: Input) -> native.Calibration:
    from .survey import rate_of, run_survey
    array = array_for(options, source)
    block = native.survey(array, rate_of(source), source.frequency)
    limit = options.duration and options.duration.samples(source.sample_rate)
    if limit is None and source.samples is None and source.sample_rate:
        limit = round(USUAL_LISTENING_S * source.sample_rate)
    if not run_survey(source, block, limit=limit):
        raise KeyboardInterrupt
    return block.calibration_from_air(array)


def open_inputs(options: Namespace) -> list[Input]:
    """Several pilots have one input each."""
    if len(options.pilot or ()) < 2:
        return [open_input(options)]
    if len(options.inputs) != len(options.pilot):
        options.usage_error(f"{len(options.pilot)} pilots need as many inputs, in the same order")
    return [open_input(Namespace(**{**vars(options), "inputs": [path]})) for path in options.inputs]


def run(options: Namespace) -> None:
    if options.array and not (options.pilot or options.from_air):
        options.usage_error("--array needs --pilot or --from-air")
    sources = open_inputs(options)
    require_channels(sources[0])
    claim([options.out], options.force, options.inputs)
    calibration = (from_air(options, sources[0]) if options.from_air
                   else from_captures(options, sources))
    if options.out:
        calibration.save(options.out, options.force)

    measured = zip(calibration.gain_db, calibration.phase_deg, calibration.delay_samples,
                   calibration.coherence)
    rows = [[str(index), f"{gain:+7.2f}", f"{phase:+8.2f}", f"{delay:+9.3f}", f"{coherence:.3f}"]
            for index, (gain, phase, delay, coherence) in enumerate(measured)]
    titles = ["channel", "gain (dB)", "phase (°)", "delay (samples)", "coherence"]
    shown = 3 if options.from_air else len(titles)
    print(*map(text.heading, sources), *text.table([row[:shown] for row in (titles, *rows)]),
          sep="\n")
    if len(sources) > 1:
        print(f"Measured the manifold at {len(sources)} bearings")
    print(f"Wrote {options.out}" if options.out else "Not saved: give --out FILE")
