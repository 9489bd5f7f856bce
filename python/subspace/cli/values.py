# SPDX-License-Identifier: GPL-3.0-or-later
"""Option values as people type them. A value that makes no sense is a usage error."""

import math
import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any, Callable, NamedTuple, Optional

from ..subspace_python import Array

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
MULTIPLIERS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9}
SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600}
METRES = {"m": 1, "cm": 1e-2, "mm": 1e-3}


def number_and_unit(text: str, unit_pattern: str, example: str) -> tuple[float, str]:
    match = re.fullmatch(rf"({NUMBER}) ?({unit_pattern})", text.strip().lower())
    if not match or not math.isfinite(float(match[1])):
        raise ArgumentTypeError(f"{text!r} is not {example}")
    return float(match[1]), match[2]


def positive(value: float, text: str) -> float:
    if not 0 < value < 1e18:
        raise ArgumentTypeError(f"{text!r} must be above 0 and below 1e18")
    return value


def signed_hertz(text: str) -> float:
    value, unit = number_and_unit(text, "[kmg]?(?:hz|s/s|sps)?", "a frequency such as 433.92M")
    return value * MULTIPLIERS.get(unit[:1], 1)


def hertz(text: str) -> float:
    return positive(signed_hertz(text), text)


def whole_number(text: str) -> int:
    if not re.fullmatch(r"\d{1,9}", text):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to 999999999")
    return int(text)


def count(text: str) -> int:
    return int(positive(whole_number(text), text))


def angle_range(text: str) -> tuple[float, float]:
    match = re.fullmatch(f"({NUMBER}):({NUMBER})", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a range of degrees such as -30:30")
    return float(match[1]), float(match[2])


class Span(NamedTuple):
    """A stretch of a stream, in seconds or in samples."""

    text: str
    value: float
    in_seconds: bool

    def samples(self, sample_rate: Optional[float]) -> int:
        if not self.in_seconds:
            return round(self.value)
        if not sample_rate:
            raise ValueError(f"{self.text} is a time, but the sample rate is unknown: give --rate")
        return round(self.value * sample_rate)


def moment(text: str) -> Span:
    """Samples, or a time if it has a unit or a fraction."""
    value, unit = number_and_unit(text, "|".join(SECONDS) + "|",
                                  "a time such as 0.5s or 20ms, or a number of samples")
    if not 0 <= value < 1e18:
        raise ArgumentTypeError(f"{text!r} must be from 0 to 1e18")
    return Span(text, value * SECONDS.get(unit, 1), bool(unit) or "." in text or value % 1 != 0)


def span(text: str) -> Span:
    parsed = moment(text)
    positive(parsed.value, text)
    return parsed


def seconds(text: str) -> Span:
    """A time, whose unit may be left out."""
    return span(text)._replace(in_seconds=True)


class RegularArray(NamedTuple):
    """A line or a circle whose number of antennas is not known yet."""

    shape: str
    length: float
    metres: bool

    def build(self, channels: int, frequency: Optional[float]) -> Array:
        return getattr(Array, self.shape)(channels, self.length, frequency, self.metres)


def geometry(text: str) -> "RegularArray | str":
    """ula:0.5 or uca:0.35m, or else the name of a file."""
    shape, colon, size = text.lower().partition(":")
    if shape not in ("ula", "uca") and (not colon or "." in shape or "/" in shape
                                        or size.endswith(".csv")):
        return text
    example = "a geometry such as ula:0.5 (wavelengths), uca:0.35m (metres) or FILE.csv"
    if shape not in ("ula", "uca") or not size:
        raise ArgumentTypeError(f"{text!r} is not {example}")
    value, unit = number_and_unit(size, "|".join(METRES) + "|", "a length such as 0.5 or 0.35m")
    return RegularArray(shape, positive(value, text) * METRES.get(unit, 1), bool(unit))


def number(text: str) -> float:
    return number_and_unit(text, "", "a number")[0]


def factor(text: str) -> float:
    return positive(number(text), text)


def bearing(text: str) -> tuple[float, float]:
    azimuth, _, elevation = text.partition(":")
    return number(azimuth), number(elevation or "0")


def bearings(text: str) -> list[tuple[float, float]]:
    return [bearing(part) for part in text.split(",")]


def station(text: str) -> tuple:
    """The arguments of Station."""
    name, *place = text.split(",")
    if len(place) not in (0, 3):
        raise ArgumentTypeError(f"{text!r} is not a station such as ROOF,60.19,24.83,0")
    return (name.strip(), *map(number, place))


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in ("", ".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise ArgumentTypeError(f"{text!r} must end in .png, .svg, .pdf or .jpg")
    return Path(text)


def echoes(text: str) -> list[tuple[float, float, Span]]:
    """AZ:DB:DELAY[/AZ:DB:DELAY...]."""
    paths = [path.split(":") for path in text.split("/")]
    if any(len(path) != 3 for path in paths):
        raise ArgumentTypeError(f"{text!r} is not a list of echoes such as 70:-6:2us/-110:-9:40")
    return [(number(azimuth), number(level), moment(delay)) for azimuth, level, delay in paths]


# What may follow a source's commas: the keyword of Emitter, and how its value is read.
EMITTER_KEYS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "elevation": ("elevation_deg", number), "offset": ("offset", signed_hertz),
    "bandwidth": ("bandwidth", hertz), "start": ("start", moment), "duration": ("duration", span),
    "period": ("period", span), "scatter": ("scatter", whole_number),
    "drift": ("drift_deg", number), "scatter-db": ("scatter_db", number),
    "spread": ("delay_spread", moment), "doppler": ("doppler", signed_hertz),
    "hops": ("hops", lambda text: [signed_hertz(hop) for hop in text.split("/")]),
    "sweep": ("sweep", span), "echo": ("echoes", echoes),
}


def emitter(text: str) -> dict[str, Any]:
    """AZ[:DB[:WAVEFORM]][,KEY=VALUE...] as keywords of Emitter, still in hertz and seconds."""
    head, *pairs = text.split(",")
    fields: list[tuple[str, Callable[[str], Any]]] = [
        ("azimuth_deg", number), ("power_db", number), ("waveform", str)]
    settings = {key: read(part) for (key, read), part in zip(fields, head.split(":", 2))}
    for name, _, value in (pair.partition("=") for pair in pairs):
        if name not in EMITTER_KEYS:
            raise ArgumentTypeError(f"{name!r} is not one of {', '.join(EMITTER_KEYS)}")
        key, read = EMITTER_KEYS[name]
        settings[key] = read(value)
    return settings


def jammer(text: str) -> dict[str, Any]:
    return {"power_db": 40, "scatter": 7, **emitter(text)}
