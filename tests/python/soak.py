# SPDX-License-Identifier: GPL-3.0-or-later
"""Streams changing scenes through Recovery and Survey at full speed: `./dev soak [MINUTES]`."""
import re
import sys
import time
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Emitter

CHANNELS = 5


def resident_megabytes():
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def random_scene(random):
    """Three emitters, of which only some are audible, and the bearings of those."""
    azimuths = random.uniform(-170, -70) + np.array([0, 110, 220])
    count = random.integers(4)
    powers = [random.uniform(0, 40) if k < count else -100 for k in range(3)]
    return [Emitter(*pair) for pair in zip(azimuths, powers)], list(azimuths[:count])


def start_survey(array):
    """An endless busy band, with every waveform."""
    graph, source = gr.top_block(), subspace.scene_source(array, subspace.busy_band(1), "tuner")
    survey = subspace.survey(array, 2.4e6, waveforms=True)
    for port in range(CHANNELS):
        graph.connect((source, port), (survey, port))
    graph.start()
    return graph, survey


def main(minutes):
    random, array = np.random.default_rng(0), subspace.Array.uca(CHANNELS, 0.4)
    graph, source = gr.top_block(), subspace.scene_source(array, random_scene(random)[0],
                                                          "noise:1,dc")
    chain = subspace.recovery(array, averaging="sliding", hop=8, waveforms=1)
    latest = blocks.probe_signal_vb(subspace.item_size("recovery_result", CHANNELS))
    for port in range(CHANNELS):
        graph.connect((source, port), (chain, port))
    graph.connect(chain, latest)

    def result():
        return subspace.RecoveryResult.from_items(latest.level(), CHANNELS)[0]

    graph.start()
    survey_graph, survey = start_survey(array)
    start, memory, scenes, wrong, drift = time.monotonic(), [], 0, 0, 0
    while time.monotonic() - start < 60 * minutes:
        emitters, truth = random_scene(random)
        source.set_emitters(emitters)
        settled = source.nitems_written(0) + 2**21
        while result().sample_start < settled:
            assert not chain.failure() + survey.failure()
            time.sleep(0.02)
        found = result()
        bearings = sorted(each.azimuth_deg for each in found.sources)
        scenes += 1
        wrong += len(bearings) != len(truth) or not np.allclose(bearings, truth, atol=1)
        # The trace of a mean of 16 projectors is a whole number of sixteenths.
        trace = 16 * found.eigenvalues.sum()
        drift = max(drift, abs(trace - round(trace)) / 16)
        memory.append(resident_megabytes())
    for running in graph, survey_graph:
        running.stop()
        running.wait()
    print(f"Surveyed {survey.samples() / 2.4e6 / 60:.0f} minutes of air: "
          f"{sum(emitter.transmissions for emitter in survey.emitters())} transmissions "
          f"of {len(survey.emitters())} emitters")

    early, late = max(memory[:len(memory) // 4]), max(memory)
    print(f"{found.sample_start} samples a channel, {found.sample_start / 2**32:.1f} times 2^32; "
          f"{wrong} of {scenes} scenes wrong; the sliding average drifted by {drift:.1g}; "
          f"{early:.0f} MB resident in the first quarter, and at most {late:.0f} MB")
    assert wrong <= scenes / 100 and drift < 1e-9 and late < 1.1 * early


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 30)
