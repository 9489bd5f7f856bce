# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace demo --jammer: two weak sources that come and go under a multipath jammer."""

from typing import Iterator

import numpy as np
from gnuradio import blocks
from matplotlib.figure import Figure

from .. import subspace_python as native
from ..drawing import GUIDE_COLOUR, INTERFERER_COLOUR, SOURCE_COLOUR
from . import plots, text
from .inputs import Input
from .pipeline import Pipeline

CHANNELS = 8
SAMPLE_RATE = 1e6
ACT = 8 * 8192  # samples between entrances and exits: eight windows of the default length
ACTS = 5
EMITTERS = {
    "jammer": native.Emitter(50, 40, echoes=[native.Echo(-55, 0.5j), native.Echo(-2, -0.35)]),
    "QPSK": native.Emitter(-20, 6, "qpsk", bandwidth=1, start=ACT, duration=2 * ACT),
    "FM": native.Emitter(15, 3, "fm", start=2 * ACT, duration=2 * ACT),
}
BUSIEST_ACT = 2
SYMBOLS_SHOWN = 2000


def on_air(act: int) -> dict[str, native.Emitter]:
    return {name: emitter for name, emitter in EMITTERS.items() if emitter.share_on(act * ACT, ACT)}


def windows_of(act: int, summary: native.RunSummary) -> list[native.SummaryColumn]:
    return [column for column in summary.columns if column.sample_start // ACT == act]


def nearest(column: native.SummaryColumn, emitter: native.Emitter) -> list[native.Arrival]:
    """The source, if any, that is within five degrees of the emitter."""
    def distance(source: native.Arrival) -> float:
        return abs(source.azimuth_deg - emitter.azimuth_deg)

    return sorted((source for source in column.sources if distance(source) < 5), key=distance)[:1]


def comparison(summary: native.RunSummary) -> Iterator[list[str]]:
    yield ["time (s)", "true count", "counted", "emitter", "true azimuth", "found", "true power",
           "found"]
    for act in range(ACTS):
        columns = windows_of(act, summary)
        counts = sorted({int(column.counts[0]) for column in columns})
        lead = [f"{act * ACT / SAMPLE_RATE:.2f}-{(act + 1) * ACT / SAMPLE_RATE:.2f}",
                str(len(on_air(act))), " or ".join(map(str, counts))]
        for name, emitter in on_air(act).items():
            found = [source for column in columns for source in nearest(column, emitter)]
            azimuth, power = "missed", ""
            if found:
                azimuth = f"{np.mean([source.azimuth_deg for source in found]):+.1f}°"
                power = f"{np.mean([source.power_db for source in found]):.1f} dB"
            if 0 < len(found) < len(columns):
                azimuth += f" in {text.share(len(found), len(columns))}"
            yield [*lead, name, f"{emitter.azimuth_deg:+.1f}°", azimuth,
                   f"{emitter.power_db:.1f} dB", power]
            lead = [""] * len(lead)


def recovered_symbols(column: native.SummaryColumn, waveforms: list) -> np.ndarray:
    """The QPSK source in one window, scaled and turned upright."""
    for source in nearest(column, EMITTERS["QPSK"]):
        if source.port >= 0:
            symbols = np.array(waveforms[source.port].data()[column.sample_start:][:SYMBOLS_SHOWN])
            return symbols / np.std(symbols) * np.exp(-0.25j * np.angle(-np.mean(symbols**4)))
    return np.zeros(0, complex)


def picture(summary: native.RunSummary, waveforms: list, antenna: np.ndarray) -> Figure:
    figure = Figure(figsize=(10, 6.2), constrained_layout=True)
    figure.suptitle(f"{CHANNELS} antennas: two weak sources under a 40 dB multipath jammer")
    axes = figure.subplot_mosaic("CCCC;SSAQ", gridspec_kw={"height_ratios": (1, 1.1)})

    plots.draw_count(axes["C"], summary)
    axes["C"].stairs([len(on_air(act)) for act in range(ACTS)],
                     np.arange(ACTS + 1) * ACT / SAMPLE_RATE, baseline=None, color="black",
                     linestyle=(0, (2, 3)), linewidth=2, label="truth")
    axes["C"].legend(loc="upper right", ncol=3)

    column = windows_of(BUSIEST_ACT, summary)[-1]
    plots.draw_spectrum(axes["S"], [column], "Angular spectrum, with the true bearings")
    for name, emitter in EMITTERS.items():
        colour = INTERFERER_COLOUR if name == "jammer" else GUIDE_COLOUR
        axes["S"].axvline(emitter.azimuth_deg, color=colour, linestyle=":", zorder=0)
        axes["S"].text(emitter.azimuth_deg + 2, 0.93, name, color=colour,
                       transform=axes["S"].get_xaxis_transform())

    heard = antenna[column.sample_start:][:SYMBOLS_SHOWN]
    for key, title, points in (("A", "One antenna", heard / np.std(heard)),
                               ("Q", "Recovered QPSK", recovered_symbols(column, waveforms))):
        axes[key].plot(points.real, points.imag, ".", markersize=2, alpha=0.5, color=SOURCE_COLOUR)
        axes[key].set(title=title, xlabel="I", ylabel="Q", xlim=(-2, 2), ylim=(-2, 2),
                      xticks=[], yticks=[], aspect="equal")
    return figure


def run(seed: int) -> Figure:
    array = native.Array.ula(CHANNELS, 0.5)
    emitters = list(EMITTERS.values())
    scene = native.scene_source(array, emitters, seed=seed, samples=ACTS * ACT,
                                sample_rate=SAMPLE_RATE)
    source = Input("demo", scene, "simulated", CHANNELS, SAMPLE_RATE, None, array, ACTS * ACT)
    pipeline = Pipeline(source, native.recovery(array, waveforms=len(emitters)))
    waveforms = [blocks.vector_sink_c() for _ in emitters]
    for port, sink in enumerate(waveforms):
        pipeline.attach(sink, 1 + port)
    summary = pipeline.run()
    if not pipeline.finished:
        raise KeyboardInterrupt

    print(f"A line of {CHANNELS} antennas hears a 40 dB jammer by 3 paths, and two weak sources "
          "that come and go.", "The settings are the defaults, and no count is given.", "",
          *text.table(list(comparison(summary)), indent=""), sep="\n", flush=True)
    antenna = native.Scene(array, emitters, seed=seed).generate(ACTS * ACT)[0]
    return picture(summary, waveforms, antenna)
