# SPDX-License-Identifier: GPL-3.0-or-later
"""--tune and --audio."""

import math
from argparse import ArgumentTypeError, Namespace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from gnuradio import gr

from .. import subspace_python as native
from . import values
from .inputs import Input

AUDIO_RATE = 16000
VOICE_CHANNEL_HZ = 12500
SPEECH_HZ = 300, 3400
MOST_AUDIO_INPUT_RATE = 400e3  # holds a broadcast station


class Frequency(NamedTuple):
    hertz: float
    is_offset: bool


def frequency(text: str) -> Frequency:
    hertz = values.signed_hertz(text)
    if abs(hertz) > 1e15:
        raise ArgumentTypeError(f"{text!r} is beyond any radio")
    return Frequency(hertz, text.strip()[0] in "+-" or hertz == 0)


def add_channel(parser: Any) -> None:
    group = parser.add_argument_group("one radio channel")
    group.add_argument("--tune", type=frequency, metavar="HZ",
                       help="its frequency, such as 434.22M, or with a sign its offset: +300k")
    group.add_argument("--bandwidth", type=values.hertz, metavar="HZ",
                       help="its width (default 12.5k)")


def add_audio(group: Any) -> None:
    group.add_argument("--audio", choices=["nbfm", "am"], type=str.lower,
                       help="write each source's sound as PREFIX-N.wav, or else source-N.wav")


def tuning(options: Namespace, source: Input) -> dict[str, Any]:
    """The settings of Sensing and Recovery."""
    if not options.tune:
        return {"bandwidth": options.bandwidth}
    if not source.sample_rate:
        raise ValueError(f"{source.name} holds no sample rate, which --tune needs: give --rate")
    hertz, is_offset = options.tune
    if not is_offset and not source.frequency:
        raise ValueError(f"{source.name} holds no frequency: give --freq, or give --tune an "
                         "offset with its sign, such as +300k")
    centre, reach = source.frequency or 0, source.sample_rate / 2
    offset = hertz if is_offset else hertz - centre
    if abs(offset) > reach:
        raise ValueError(f"--tune is {centre + offset:.0f} Hz, but the band runs from "
                         f"{centre - reach:.0f} to {centre + reach:.0f} Hz; an offset has a sign")
    # Near 0 Hz an offset would be taken for a radio frequency.
    plain_offset = is_offset and abs(offset - centre) > reach
    return {"tune": offset if plain_offset else centre + offset, "bandwidth": options.bandwidth}


def channel_of(options: Namespace, source: Input) -> Input:
    """The input as it is behind the tuning."""
    if not (options.tune or options.bandwidth):
        return source
    if not source.sample_rate:
        raise ValueError(f"{source.name} holds no sample rate, which tuning needs: give --rate")
    rate = native.tuned_rate(source.sample_rate, options.bandwidth)
    hertz, is_offset = options.tune or Frequency(0, True)
    return source._replace(
        sample_rate=rate,
        frequency=source.frequency and source.frequency * is_offset + hertz,
        samples=source.samples and math.ceil(source.samples * rate / source.sample_rate - 1e-9))


def check_audio(options: Namespace, channel: Input) -> None:
    if not AUDIO_RATE / 4 <= (channel.sample_rate or 0) <= MOST_AUDIO_INPUT_RATE:
        options.usage_error(f"--audio needs a channel of 4 to {MOST_AUDIO_INPUT_RATE / 1e3:g} "
                            "kS/s: give --tune, and perhaps --bandwidth")


def audio_chain(kind: str, rate: float, bandwidth: float, path: Path) -> list[Any]:
    """GNU Radio's blocks from a waveform to a WAV file."""
    from gnuradio import analog, blocks, filter

    if kind == "nbfm":  # full deviation is a fifth of the channel, and comes out at half scale
        chain = [analog.quadrature_demod_cf(0.5 * rate / (2 * math.pi * bandwidth / 5))]
    else:
        carrier = filter.single_pole_iir_filter_ff(min(10 / rate, 1))
        chain = [AmDepth(carrier)]
    ratio = Fraction(AUDIO_RATE / rate).limit_denominator(1000)
    speech = filter.firdes.band_pass(1, AUDIO_RATE, SPEECH_HZ[0] - 50, SPEECH_HZ[1], 200)
    return [*chain, filter.rational_resampler_fff(ratio.numerator, ratio.denominator),
            filter.fir_filter_fff(1, speech), analog.rail_ff(-1, 1),
            blocks.wavfile_sink(str(path), 1, AUDIO_RATE, blocks.FORMAT_WAV, blocks.FORMAT_PCM_16)]


class AmDepth(gr.hier_block2):
    """Half the envelope over its running mean, so that the volume does not follow the signal."""

    def __init__(self, mean: Any) -> None:
        from gnuradio import blocks

        super().__init__("am_depth", gr.io_signature(1, 1, gr.sizeof_gr_complex),
                         gr.io_signature(1, 1, gr.sizeof_float))
        envelope, ratio = blocks.complex_to_mag(), blocks.divide_ff()
        self.connect(self, envelope, ratio, blocks.multiply_const_ff(0.5), self)
        self.connect(envelope, mean, blocks.add_const_ff(1e-30), (ratio, 1))
