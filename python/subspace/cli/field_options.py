# SPDX-License-Identifier: GPL-3.0-or-later
"""The options for work in the field: a station's place, the feeds, and `locate`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from . import values


def add_station(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("station")
    group.add_argument("--station", type=values.station, metavar="ID,LAT,LON,HEADING",
                       help="where the receiver is, and where its array points from true north, in "
                       "degrees; with --gps, the ID alone")
    group.add_argument("--gps", metavar="gpsd://HOST|TRACK",
                       help="take the position, and while moving the heading, from gpsd or from an "
                       "NMEA or GPX file")
    group.add_argument("--heading", type=values.number, metavar="DEGREES",
                       help="with --gps: where the array points, for a station that does not turn")


def add_feeds(group: Any) -> None:
    group.add_argument("--kraken-csv", type=Path, metavar="FILE",
                       help="write the log of KrakenSDR's app, a line a second; - prints it")
    group.add_argument("--serve", metavar="[HOST:]PORT",
                       help="serve that app and DF-Aggregator, which poll port 8081 (default host: "
                       "127.0.0.1)")


def add_locate(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="RESULTS",
                        help="what survey or recover wrote with --station or --gps: JSON Lines, "
                        "CSV or Kraken CSV; - is standard input")
    parser.add_argument("--heading-error", type=values.number, default=0.25, metavar="DEGREES",
                        help="how well the stations know their headings (default 0.25)")
    parser.add_argument("--any-time", action="store_true",
                        help="also cross bearings that stations took at different times")
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print one JSON object per fix")
    group.add_argument("--geojson", type=Path, metavar="FILE", help="write a map layer")
    group.add_argument("--kml", type=Path, metavar="FILE", help="write one for Google Earth")
    group.add_argument("--plot", type=values.picture, metavar="FILE", help="save a picture")
