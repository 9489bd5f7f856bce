# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the samples come from, and what is known about them."""

import os
import stat
import sys
from argparse import Namespace
from typing import Any, NamedTuple, Optional, Sequence

import numpy as np

from .. import subspace_python as native
from .outputs import protect
from .values import RegularArray

MOST_CAPTURE_VALUES = 1 << 23  # of a noise or training capture, over all channels


class Input(NamedTuple):
    name: str
    source: Any  # a block with an output per channel
    format: str
    channels: int
    sample_rate: Optional[float]
    frequency: Optional[float]
    array: Optional[native.Array]
    samples: Optional[int]  # None for a radio or a pipe
    time_s: Optional[float] = None
    live: bool = False  # it cannot be made to wait
    recording: Optional[native.Recording] = None
    options: Optional[Namespace] = None


def open_recording(paths: Sequence[str], sample_rate: Optional[float] = None,
                   frequency: Optional[float] = None, **settings: Any) -> native.Recording:
    recording = native.Recording(list(paths), sample_rate, frequency, **settings)
    protect(recording.files)
    for warning in recording.warnings:
        print(f"gr-subspace: warning: {warning}", file=sys.stderr)
    return recording


def open_kraken(options: Namespace) -> Input:
    address, *others = options.inputs
    if others:
        options.usage_error("kraken:// must be the only input")
    radio = native.kraken_source(None, address, options.freq, options.gain,
                                 sample_rate=options.rate)
    if options.channels not in (None, radio.channels()):
        raise ValueError(f"--channels is {options.channels}, but {address} has {radio.channels()}")
    return Input(address, radio, "KrakenSDR", radio.channels(), radio.sample_rate(),
                 radio.frequency(), None, None, live=True, options=options)


def is_pipe(path: str) -> bool:
    return path == "-" or os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode)


def open_pipe(options: Namespace) -> Input:
    path, *others = options.inputs
    name = "standard input" if path == "-" else path
    if others:
        options.usage_error("a pipe must be the only input, with its channels interleaved")
    if not (options.format and options.channels):
        raise ValueError(f"{name} does not say what it holds: give --format and --channels")
    protect([0] if path == "-" else [])
    return Input(name, native.pipe_source(path, options.format, options.channels),
                 f"raw, {options.format}", options.channels, options.rate, options.freq, None, None,
                 options=options)


def open_input(options: Namespace) -> Input:
    paths = options.inputs
    if any(path.startswith("kraken://") for path in paths):
        return open_kraken(options)
    if options.gain is not None:
        options.usage_error("--gain needs a kraken:// input")
    if any(map(is_pipe, paths)):
        return open_pipe(options)
    recording = open_recording(
        paths, options.rate, options.freq, format=options.format, channels=options.channels,
        variable=options.variable, ignore_times=options.ignore_times,
        calibration_signal=options.command == "calibrate" and not (
            options.pilot or getattr(options, "from_air", False)))
    paced = bool(getattr(options, "serve", None) and recording.sample_rate)  # for its clients
    name = paths[0] + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    return Input(name, native.recording_source(recording, paced=paced),
                 f"{recording.format}, {recording.datatype}", recording.channels,
                 recording.sample_rate, recording.frequency, recording.array, recording.samples,
                 recording.time_s, recording=recording, options=options)


def require_channels(source: Input) -> None:
    if source.channels < 2:
        raise ValueError(f"{source.name} has 1 channel, but at least 2 are needed")


def read_capture(paths: Optional[Sequence[str]], source: Input) -> Optional[np.ndarray]:
    """The start of a second recording from the same receiver."""
    if not paths:
        return None
    given = {key: getattr(source.options, key, None) for key in ("format", "channels", "variable")}
    recording = open_recording(paths, **given)
    if recording.channels != source.channels:
        raise ValueError(f"{paths[0]} has {recording.channels} channels, but {source.name} has "
                         f"{source.channels}")
    return recording.read(0, MOST_CAPTURE_VALUES // source.channels)


def build_array(geometry: "RegularArray | str", channels: int,
                frequency: Optional[float]) -> native.Array:
    if isinstance(geometry, RegularArray):
        return geometry.build(channels, frequency)
    return native.read_geometry(geometry, frequency)


def array_for(options: Namespace, source: Input) -> native.Array:
    """The geometry from --array, or else from the input."""
    array = source.array
    if options.array:
        array = build_array(options.array, source.channels, source.frequency)
    if array is None:
        raise ValueError(f"{source.name} holds no antenna positions: give --array, such as ula:0.5")
    if len(array) != source.channels:
        raise ValueError(f"the array has {len(array)} antennas, but {source.name} has "
                         f"{source.channels} channels")
    if array.metres and not (array.frequency or source.frequency):
        raise ValueError(f"the array is in metres, but {source.name} holds no frequency: "
                         "give --freq")
    return array
