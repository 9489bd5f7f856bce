# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands and their options."""

import argparse
import re
import textwrap
from pathlib import Path
from typing import Any, Optional, Sequence

from .. import __version__
from . import listening, values
from .field_options import add_feeds, add_locate, add_station

EXAMPLES = {
    "": """
        gr-subspace demo
        gr-subspace sense capture.sigmf-meta
        gr-subspace recover capture.sigmf-meta --array uca:0.35m --freq 433.92M --plot bearings.png
        gr-subspace recover --help""",
    "demo": """
        gr-subspace demo --plot demo.png
        gr-subspace demo --jammer""",
    "simulate": """
        gr-subspace simulate scene --source -20:10 --source 35:5:qpsk --jammer 60:40
        gr-subspace simulate band --source 10:15:fm,offset=200k,bandwidth=25k,start=0.1s
        gr-subspace simulate air --busy --impair tuner --array uca:0.25m --channels 5 --rate 2.4M
        gr-subspace simulate quiet --noise-only --impair gain:3,corr:3""",
    "suppress": """
        gr-subspace suppress gnss.sigmf-meta --out clean""",
    "info": """
        gr-subspace info capture.sigmf-meta""",
    "locate": """
        gr-subspace locate roof.jsonl mast.jsonl hill.jsonl --plot map.png
        gr-subspace locate drive.jsonl --kml fox.kml""",
    "calibrate": """
        gr-subspace calibrate splitter.sigmf-meta --out receiver.json
        gr-subspace calibrate beacon.sigmf-meta --pilot 25 --array ula:0.5 --out receiver.json
        gr-subspace calibrate north east south west --pilot 0,90,180,270 --out array.json
        gr-subspace calibrate band.sigmf-meta --from-air --array uca:0.25m --out receiver.json""",
    "sense": """
        gr-subspace sense capture.sigmf-meta --window 10ms
        gr-subspace sense ch0.cf32 ch1.cf32 ch2.cf32 ch3.cf32 --rate 2.4M --json
        gr-subspace sense capture.sigmf-meta --bands 64 --plot map.png --map map.json
        gr-subspace sense capture.sigmf-meta --noise quiet.sigmf-meta --false-alarm 1e-4""",
    "survey": """
        gr-subspace survey capture.sigmf-meta --plot band.png
        gr-subspace survey capture.npy --rate 2.4M --array uca:0.25m --freq 433.92M --json
        gr-subspace survey capture.sigmf-meta --out heard --annotations boxes.sigmf-meta
        gr-subspace survey kraken://localhost --array uca:0.25m --freq 433.92M""",
    "recover": """
        gr-subspace recover capture.sigmf-meta --plot bearings.png
        gr-subspace recover capture.npy --array ula:0.5 --sector=-30:30 --json
        gr-subspace recover capture.sigmf-meta --train jammer.sigmf-meta --out source
        gr-subspace recover capture.sigmf-meta --tune 434.22M --bandwidth 12.5k --audio nbfm
        gr-subspace recover kraken://localhost --array uca:0.35m --freq 433.92M""",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, **settings: Any) -> None:
        examples = textwrap.indent(textwrap.dedent(EXAMPLES[name]), "  ")
        super().__init__(epilog="examples:" + examples, allow_abbrev=False,
                         formatter_class=argparse.RawDescriptionHelpFormatter, **settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so -30:30 is a value

    def error(self, message: str) -> Any:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def add_tuning(group: Any, rate: Optional[float] = None, freq: Optional[float] = None) -> None:
    note = "default %(default)g" if rate else "default: the input's"
    group.add_argument("--rate", type=values.hertz, metavar="HZ", default=rate,
                       help=f"sample rate, such as 2.4M ({note})")
    group.add_argument("--freq", type=values.hertz, metavar="HZ", default=freq,
                       help=f"centre frequency, such as 433.92M ({note})")


def add_array(group: Any, default: Optional[str] = None) -> None:
    group.add_argument("--array", type=values.geometry, metavar="GEOMETRY", default=default,
                       help="ula:SPACING or uca:RADIUS, in wavelengths or with m in metres, or a "
                       f"CSV file of positions (default: {default or 'from the input'})")


def add_input(parser: Parser, duration: str) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("inputs", nargs="+", metavar="INPUT",
                       help="SigMF, .npy, .npz, .mat, WAV, raw samples, Heimdall .iqf files, a "
                       "folder of those, - for standard input, or kraken://HOST")
    group.add_argument("--format", type=str.lower, metavar="NAME",
                       help="of raw samples: cf32, ci16, ci8, cu8, rf32, ci16_be...; of real "
                       "numbers in an array or WAV file: real or iq-pairs")
    group.add_argument("--channels", type=values.count, metavar="N",
                       help="how many there are in all, as for one interleaved file")
    group.add_argument("--variable", metavar="NAME", help="the array to read from .npz or .mat")
    group.add_argument("--ignore-times", action="store_true",
                       help="the files begin at the same sample, whatever their time stamps say")
    add_tuning(group)
    group.add_argument("--gain", type=float, metavar="DB", help="tuner gain of a KrakenSDR")
    group.add_argument("--duration", type=values.span, metavar="TIME",
                       help=f"read this much, as 10s or in samples (default: {duration})")


def add_receiver(parser: Parser) -> Any:
    group = parser.add_argument_group("receiver")
    group.add_argument("--calibration", default="", metavar="FILE",
                       help="from `gr-subspace calibrate`, or gr-doa's antenna or phase file")
    group.add_argument("--calibrated", action="store_true",
                       help="the channels' phases are right: trust bearings unless they "
                       "show otherwise")
    group.add_argument("--no-realign", action="store_true",
                       help="do not look for slipped channels")
    return group


def add_search(parser: Parser) -> Any:
    group = parser.add_argument_group("search")
    add_array(group)
    group.add_argument("--sector", type=values.angle_range, metavar="FROM:TO",
                       help="azimuths to search, in degrees (default: all)")
    group.add_argument("--elevation", type=values.angle_range, metavar="FROM:TO",
                       help="elevations to search (default: the horizon)")
    return group


def add_analysis(parser: Parser) -> Any:
    """What sense and recover share. Returns the group of output options."""
    add_input(parser, "all")
    listening.add_channel(parser)
    group = parser.add_argument_group("windows")
    length = group.add_mutually_exclusive_group()
    length.add_argument("--frame-len", type=values.span, metavar="L",
                        help="samples per frame, in each band, or a time (default: 64 per channel)")
    length.add_argument("--window", type=values.seconds, metavar="SECONDS",
                        help="time per decision, such as 0.1 or 20ms")
    group.add_argument("--frames", type=values.count, default=16, metavar="M",
                       help="frames per decision (default 16)")
    group.add_argument("--averaging", choices=["block", "sliding", "exponential"],
                       help="how frames are averaged (default: block, or sliding with --hop)")
    group.add_argument("--hop", type=values.count, metavar="FRAMES",
                       help="frames between sliding or exponential decisions (default 1)")
    group.add_argument("--bands", type=values.count, default=1, metavar="K",
                       help="split into K sub-bands, up to 1024, and analyse each")
    group.add_argument("--threads", type=values.count, default=1, metavar="N",
                       help="for many channels or bands; the results stay the same (default 1)")

    group = add_receiver(parser)
    group.add_argument("--noise", action="append", metavar="INPUT",
                       help="a capture of the receiver's noise alone: finds weaker emitters")
    group.add_argument("--false-alarm", type=float, default=1e-3, metavar="P",
                       help="per decision, with --noise (default 1e-3)")
    group.add_argument("--keep-dc", action="store_true",
                       help="count a constant offset as an emitter")

    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true",
                       help="print one JSON object per decision, and nothing else")
    group.add_argument("--csv", type=Path, metavar="FILE", help="write a table; - prints it")
    group.add_argument("--plot", type=values.picture, metavar="FILE", help="save a picture")
    group.add_argument("--map", type=Path, metavar="FILE", help="write the occupancy map as JSON")
    group.add_argument("--annotations", type=Path, metavar="FILE",
                       help="write the occupied stretches as a .sigmf-meta file")
    add_station(parser)
    return group


def add_recover(parser: Parser) -> None:
    output = add_analysis(parser)
    output.add_argument("--out", metavar="PREFIX",
                        help="write each source's waveform as PREFIX-N.sigmf-meta and -data")
    listening.add_audio(output)
    output.add_argument("--waveforms", type=values.count, metavar="N",
                        help="at most so many at a time (default: the channels; 16 with --bands)")
    add_feeds(output)
    group = add_search(parser)
    group.add_argument("--train", action="append", metavar="INPUT",
                       help="a capture of the interference without the wanted sources")


def add_survey(parser: Parser) -> None:
    add_input(parser, "all")
    group = add_receiver(parser)
    group.add_argument("--from-air", action="store_true",
                       help="find the channels' phases from the emitters, as they are heard")
    group.add_argument("--threads", type=values.count, default=1, metavar="N",
                       help="for high rates; the results stay the same (default 1)")
    add_search(parser)
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true",
                       help="print one JSON object per transmission, and nothing else")
    group.add_argument("--csv", type=Path, metavar="FILE", help="write a table; - prints it")
    group.add_argument("--annotations", type=Path, metavar="FILE",
                       help="write a box for each transmission as a .sigmf-meta file")
    group.add_argument("--plot", type=values.picture, metavar="FILE", help="save a picture")
    group.add_argument("--out", metavar="PREFIX",
                       help="write each transmission's waveform as PREFIX-ID.sigmf-meta and -data")
    add_feeds(group)
    add_station(parser)


def add_simulate(parser: Parser) -> None:
    parser.add_argument("out", metavar="OUTPUT", help="writes OUTPUT.sigmf-meta and -data")
    parser.add_argument("--source", type=values.emitter, action="append", default=[],
                        metavar="AZ[:DB[:WAVEFORM]][,KEY=VALUE...]",
                        help="an emitter: azimuth, dB over the noise (10), and noise, tone, fm, "
                        "qpsk, voice, am, fsk, ook, pulse, chirp or ofdm. "
                        f"Keys: {', '.join(values.EMITTER_KEYS)} (default: two sources)")
    parser.add_argument("--jammer", type=values.jammer, action="append", dest="source",
                        metavar="AZ[:DB...]", help="the same, at 40 dB and by 8 paths")
    parser.add_argument("--busy", action="store_true",
                        help="ten transmitters of all kinds, made for --rate 2.4M")
    parser.add_argument("--truth", type=Path, metavar="FILE",
                        help="write one JSON object for each transmission that was sent")
    parser.add_argument("--noise-only", action="store_true", help="no emitters")
    parser.add_argument("--impair", default="", metavar="LIST",
                        help="receiver faults, such as gain:3,dc,col:4")
    add_array(parser, "ula:0.5")
    parser.add_argument("--channels", type=values.count, default=8, metavar="N",
                        help="antennas of a line or circle (default 8)")
    add_tuning(parser, 1e6, 433.92e6)
    parser.add_argument("--duration", type=values.span, default="262144", metavar="TIME",
                        help="as 2s or in samples (default 262144)")
    parser.add_argument("--seed", type=values.whole_number, default=0, metavar="N",
                        help="decides all that is random (default 0)")
    parser.add_argument("--take", type=values.whole_number, default=0, metavar="N",
                        help="another take has the same receiver and paths, and new samples")


def add_suppress(parser: Parser) -> None:
    add_input(parser, "all")
    parser.add_argument("--out", required=True, metavar="FILE",
                        help="writes FILE.sigmf-meta and -data")
    parser.add_argument("--bins", type=values.count, default=256, metavar="N",
                        help="a power of two, far above the echoes' delay in samples (default 256)")
    parser.add_argument("--reference", type=values.whole_number, metavar="CHANNEL",
                        help="the antenna whose signal is kept (default: 0, unless it is deaf)")


def add_calibrate(parser: Parser) -> None:
    add_input(parser, "262144 samples; with --from-air all of a file, or 10s of a radio")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the calibration as JSON")
    signal = parser.add_mutually_exclusive_group()
    signal.add_argument("--pilot", type=values.bearings, action="extend", metavar="AZ[:EL][,...]",
                        help="the signal comes from this direction, not through a splitter. "
                        "Several, one for each input, measure the array's manifold too")
    signal.add_argument("--from-air", action="store_true",
                        help="use whatever emitters are on the air, at unknown bearings")
    add_array(parser)


def add_info(parser: Parser) -> None:
    add_input(parser, "health from the first 2097152 samples")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_demo(parser: Parser) -> None:
    parser.add_argument("--jammer", action="store_true",
                        help="recover two weak sources under a jammer instead")
    parser.add_argument("--plot", type=values.picture, metavar="FILE",
                        help="where to save the picture (default: demo.png, or the next free name)")
    parser.add_argument("--seed", type=values.whole_number, default=0, metavar="N",
                        help="for other noise and data")


COMMANDS = [
    ("demo", "demo", add_demo, "survey a simulated busy band"),
    ("survey", "survey", add_survey, "list every transmission's time, frequency and bearing"),
    ("sense", "analyse", add_analysis, "count the emitters"),
    ("recover", "analyse", add_recover, "find their bearings and waveforms"),
    ("locate", "locate", add_locate, "cross the bearings of stations, for a place on the map"),
    ("suppress", "suppress", add_suppress, "remove jammers, and keep what lies under the noise"),
    ("info", "info", add_info, "show a recording's format, geometry and channel health"),
    ("calibrate", "calibrate", add_calibrate, "measure each channel's gain, phase and delay"),
    ("simulate", "simulate", add_simulate, "write a simulated scene as SigMF"),
]


def parse(arguments: Optional[Sequence[str]]) -> argparse.Namespace:
    parser = Parser("", prog="gr-subspace", description="Count, locate and separate the emitters "
                    "that a coherent antenna array receives.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True,
                                     parser_class=lambda **settings: Parser(  # type: ignore
                                         settings["prog"].split()[-1], **settings))
    for name, module, add_options, purpose in COMMANDS:
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        add_options(command)
        if name != "info":
            command.add_argument("--force", action="store_true", help="overwrite existing files")
        command.add_argument("--verbose", action="store_true", help="show the blocks' log")
        command.set_defaults(module=module, usage_error=command.error)
    return parser.parse_args(arguments)
