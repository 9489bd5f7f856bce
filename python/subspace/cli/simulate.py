# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace simulate."""

import json
from argparse import Namespace
from typing import Any

from gnuradio import gr

from .. import subspace_python as native
from . import text, values
from .inputs import build_array
from .outputs import claim, sigmf_files
from .running import Progress, run_graph

USUAL_SOURCES = ("-20:10", "35:5:qpsk")


def make_emitter(given: dict[str, Any], sample_rate: float) -> native.Emitter:
    """Turns hertz and seconds into the scene's units."""
    settings = dict(given)
    for key in settings.keys() & {"offset", "bandwidth", "drift_deg", "doppler"}:
        settings[key] /= sample_rate
    for key in settings.keys() & {"start", "duration", "period", "delay_spread", "sweep"}:
        settings[key] = settings[key].samples(sample_rate)
    settings["hops"] = [hop / sample_rate for hop in given.get("hops", ())]
    settings["echoes"] = [native.Echo(azimuth, 10 ** (level / 20), delay.samples(sample_rate))
                          for azimuth, level, delay in given.get("echoes", ())]
    if abs(settings.get("offset", 0)) > 0.5 or not 1e-4 <= settings.get("bandwidth", 1) <= 1:
        raise ValueError(f"a source's offset must be within ±{sample_rate / 2:g} Hz, and its "
                         f"bandwidth from {sample_rate / 1e4:g} to {sample_rate:g} Hz")
    return native.Emitter(**settings)


def truth_lines(sent: list[native.SentTransmission], rate: float, centre: float) -> str:
    """With the keys of `survey --json`."""
    return "".join(json.dumps({
        "emitter": each.emitter, "sample_start": each.sample_start,
        "sample_count": each.sample_count, "duration_s": each.sample_count / rate,
        "offset_hz": each.offset * rate, "frequency_hz": centre + each.offset * rate,
        "bandwidth_hz": each.bandwidth * rate, "snr_db": each.snr_db,
        "azimuth_deg": each.azimuth_deg}) + "\n" for each in sent)


def run(options: Namespace) -> None:
    if options.noise_only and (options.source or options.busy):
        options.usage_error("--noise-only excludes --source, --jammer and --busy")
    usual = [values.emitter(source) for source in USUAL_SOURCES
             if not (options.noise_only or options.busy)]
    emitters = [make_emitter(source, options.rate) for source in options.source or usual]
    if options.busy:
        emitters += native.busy_band(options.seed)
    array = build_array(options.array, options.channels, options.freq)
    samples = max(1, options.duration.samples(options.rate))
    scene = native.scene_source(array, emitters, options.impair, options.seed, options.take,
                                samples=samples, sample_rate=options.rate)
    files = sigmf_files(options.out)
    claim([*files, *filter(None, [options.truth])], options.force)
    if options.truth:
        sent = native.Scene(array, emitters).transmissions(samples)
        options.truth.write_text(truth_lines(sent, options.rate, options.freq))
    sink = native.recording_sink(len(array), files[0], array, options.rate, options.freq,
                                 options.force)
    graph = gr.top_block()
    for port in range(len(array)):
        graph.connect((scene, port), (sink, port))

    progress = Progress(samples)
    try:
        if not run_graph(graph, [sink], lambda: progress.show(sink.nitems_read(0))):
            raise KeyboardInterrupt
    finally:
        progress.close()
    print(f"Wrote {files[0]}: {len(array)} channels, {samples} samples, "
          + text.plural(len(emitters), "emitter"))
    for emitter in emitters:
        print(f"  azimuth {emitter.azimuth_deg:+.1f}°, {emitter.power_db:.3g} dB, "
              + emitter.waveform)
