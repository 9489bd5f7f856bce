# SPDX-License-Identifier: GPL-3.0-or-later
"""What --station, --gps and --serve add to a command."""

import sys
from argparse import Namespace
from datetime import datetime, timezone
from typing import Any, Iterable, Iterator, Optional

from .. import subspace_python as native
from .inputs import Input
from .values import RegularArray


def utc(time_s: float) -> str:
    if not 1e9 <= time_s < 1e11:  # before 2001, it is a radio's own clock
        return f"{time_s:g} s"
    return datetime.fromtimestamp(time_s, timezone.utc).strftime("%Y-%m-%d %H:%M:%S UTC")


def require_overlap(track: str, times: tuple[float, float], source: Input) -> None:
    if source.recording is None:
        raise ValueError(f"{track} is a track of the past, but {source.name} is no recording: give "
                         "--gps gpsd://HOST")
    if not (source.time_s and source.sample_rate):
        raise ValueError(f"{source.name} holds no time or no rate, so {track} cannot be matched")
    end = source.time_s + source.recording.samples / source.sample_rate
    if source.time_s > times[1] or (end < times[0] and source.recording.captures == 1):
        print(f"gr-subspace: warning: {track} runs from {utc(times[0])} to {utc(times[1])}, but "
              f"{source.name} starts at {utc(source.time_s)}: no result will have a position",
              file=sys.stderr)


def station_for(options: Namespace, source: Input) -> native.Station:
    name, *place = options.station or ["NOCALL"]
    if not options.gps:
        if options.heading is not None or (options.station and not place):
            options.usage_error("give --station ID,LAT,LON,HEADING in full, or else --gps")
        return native.Station(name, *place)
    station = native.Station(name, heading=options.heading, gps=options.gps)
    if station.track_times:
        require_overlap(options.gps, station.track_times, source)
    return station


def array_type(options: Namespace) -> str:
    """As KrakenSDR's app calls it."""
    array = getattr(options, "array", None)
    return array.shape.upper() if isinstance(array, RegularArray) else "Custom"


def feed_server(options: Namespace, source: Input,
                station: native.Station) -> Optional[native.feed_server]:
    if not getattr(options, "serve", None):
        return None
    server = native.feed_server(source.channels, options.serve, station, array_type(options))
    print(f"Serving http://{server.host()}:{server.port()}/DOA_value.html and /doa.xml",
          file=sys.stderr, flush=True)
    return server


def place_text(place: native.Place) -> str:
    if not place.fix:
        return "no GPS fix"
    heading = "no heading" if place.heading_deg is None else f"heading {place.heading_deg:.1f}°"
    return f"{place.latitude_deg:.6f}, {place.longitude_deg:.6f}, {heading}"


def heading_note(station: native.Station) -> str:
    if not station.placed:
        return ""
    return f"; {station.id} " + ("by GPS" if station.moves else f"at {place_text(station.at())}")


def true_bearings(place: native.Place, azimuths: Iterable[Optional[float]]) -> str:
    """Empty if there is none."""
    known = [place.true_bearing_deg(azimuth) for azimuth in azimuths if azimuth is not None]
    return ", ".join(f"{bearing:.1f}°" for bearing in known if bearing is not None)


def place_note(station: native.Station, time_s: Optional[float], duration_s: float,
               azimuths: Iterable[Optional[float]]) -> str:
    """To follow a line of results."""
    place = station.at(time_s, duration_s)
    bearings = true_bearings(place, azimuths)
    return f"  true {bearings}" * bool(bearings) + f"  ({place_text(place)})" * station.moves


def change_note(station: native.Station, change: native.RecoveryResult) -> str:
    return place_note(station, change.time_s, change.sample_count / (change.sample_rate or 1e18),
                      [source.azimuth_deg for source in change.sources])


def summary_notes(station: native.Station, summary: native.RunSummary) -> Iterator[str]:
    """A station that turns has no one true bearing for an azimuth."""
    for band in summary.bands if station.placed and not station.moves else []:
        usual = [tally for tally in band.bearings if 10 * tally.windows >= band.occupied_windows]
        usual.sort(key=lambda tally: -tally.power_db)
        if bearings := true_bearings(station.at(), [tally.azimuth_deg for tally in usual]):
            where = f" in band {band.band}" * (len(summary.bands) > 1)
            yield f"True bearings{where}: {bearings}"


def map_keys(station: native.Station) -> dict[str, Any]:
    if not station.placed:
        return {}
    keys = () if station.moves else ("latitude_deg", "longitude_deg", "heading_deg")
    return {"station": station.id, **{key: getattr(station.at(), key) for key in keys}}
