# SPDX-License-Identifier: GPL-3.0-or-later
"""A survey's picture: a spectrogram coloured by bearing, beside a compass."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from ..subspace_python import EmitterSummary, SurveyPicture, Transmission, survey_block
from .inputs import Input

RANGE_DB = 35  # from black to full brightness
MOST_LABELS = 30


def hue(degrees: Any, saturation: float = 0.85) -> np.ndarray:
    return hsv_to_rgb(np.stack(np.broadcast_arrays(np.mod(degrees, 360) / 360, saturation, 1), -1))


def colour_of(heard: Transmission) -> np.ndarray:
    """By bearing, and pale if that is untrusted. Without a geometry, by emitter."""
    if heard.azimuth_deg is None:
        return hue(137.5 * heard.emitter)
    return hue(heard.azimuth_deg, 0.85 if heard.trusted else 0.35)


def coloured_spectrogram(run: SurveyPicture, rate: float) -> np.ndarray:
    """RGB [bins, columns]. Small boxes are painted over large ones."""
    powers = run.powers
    bins, columns = powers.shape
    brightness = np.clip(10 * np.log10(np.maximum(powers, 1e-3)) / RANGE_DB, 0, 1)
    image = np.repeat(0.06 + 0.6 * brightness[..., None], 3, axis=2)
    for heard in sorted(run.transmissions, key=lambda t: (-t.bandwidth_hz, -t.sample_count)):
        low, high = (heard.offset_hz + np.array([-0.5, 0.5]) * heard.bandwidth_hz) / rate + 0.5
        first = (heard.sample_start - run.sample_start) / run.samples_per_column
        last = first + heard.sample_count / run.samples_per_column
        margin = bins // 400  # so that a voice channel shows, as a pulse does below
        box = np.s_[max(int(low * bins) - margin, 0):int(high * bins) + 2 + margin,
                    max(int(first), 0):max(int(last), 0) + 1 + columns // 400]
        image[box] = (0.6 + 0.4 * brightness[box][..., None] ** 0.5) * colour_of(heard)
    return image


def draw_spectrogram(axes: Axes, block: survey_block, source: Input) -> None:
    run = block.picture()
    rate = source.sample_rate or 1
    centre = (source.frequency or 0) / 1e6
    axes.set(xlabel="Time (s)", ylabel="Frequency (MHz)" if source.frequency else "Offset (MHz)")
    axes.ticklabel_format(useOffset=False)
    if run.powers.size == 0:
        return
    length = run.powers.shape[1] * run.samples_per_column
    seconds = (run.sample_start + np.array([0, length])) / rate
    axes.imshow(coloured_spectrogram(run, rate), origin="lower", aspect="auto",
                extent=(*seconds, centre - rate / 2e6, centre + rate / 2e6))
    for emitter in strongest(block.emitters()):
        heard = emitter.clearest
        top = heard.offset_hz + min(heard.bandwidth_hz / 2, 0.45 * rate - heard.offset_hz)
        axes.annotate(str(heard.emitter), (max(heard.sample_start / rate, seconds[0]),
                                           centre + top / 1e6),
                      (3, 3), textcoords="offset points", color="white", fontsize=9)


def strongest(emitters: list[EmitterSummary]) -> list[EmitterSummary]:
    return sorted(emitters, key=lambda emitter: -emitter.clearest.snr_db)[:MOST_LABELS]


def draw_compass(axes: Any, emitters: list[EmitterSummary]) -> None:
    """A ray for each emitter, as long as its SNR."""
    axes.set_theta_zero_location("N")
    axes.set_theta_direction(-1)
    levels = [emitter.clearest.snr_db for emitter in emitters]
    inner, outer = min(*levels, 0) - 15, max(*levels, 10) + 12
    ring = np.arange(0, 360, 2)
    axes.bar(np.radians(ring), (outer - inner) / 25, np.radians(2.2), outer, color=hue(ring))
    labelled = {emitter.clearest.emitter for emitter in strongest(emitters)}
    for heard in (emitter.clearest for emitter in emitters):
        angle = np.radians(heard.azimuth_deg or 0)
        axes.plot([angle, angle], [inner, heard.snr_db], "-" if heard.trusted else ":", marker="o",
                  markevery=[1], linewidth=2, color=0.85 * colour_of(heard))
        if heard.emitter in labelled:
            axes.text(angle, heard.snr_db + 6, str(heard.emitter), ha="center", va="center")
    angles = np.arange(0, 360, 45)
    axes.set_thetagrids(angles, [f"{(angle + 179) % 360 - 179}°" for angle in angles])
    axes.set_rgrids(np.arange(0, outer - 5, 20), fontsize=8, color="#777777", angle=202)
    axes.set(ylim=(inner, outer + (outer - inner) / 25), title="Bearing, and SNR in dB")
    axes.grid(alpha=0.4)


def picture(block: survey_block, source: Input, title: str) -> Figure:
    figure = Figure(figsize=(12, 6), layout="constrained")
    figure.suptitle(title, parse_math=False)
    located = [emitter for emitter in block.emitters() if emitter.clearest.paths]
    grid = figure.add_gridspec(1, 3)
    draw_spectrogram(figure.add_subplot(grid[:2] if located else grid[:]), block, source)
    if located:
        draw_compass(figure.add_subplot(grid[2], projection="polar"), located)
    return figure
