# SPDX-License-Identifier: GPL-3.0-or-later
"""Fixes as JSON, GeoJSON and KML."""

from typing import Any, Iterator, Sequence
from xml.etree.ElementTree import Element, ElementTree, SubElement

from ..subspace_python import Fix
from .occupancy import without_unknowns
from .text import with_prefix

Points = Sequence[tuple[float, float]]  # latitude, longitude
MOST_LINES = 100  # of a fix
KML_COLOURS = {"line": "b4b46f1f", "area": "402b35d1"}  # alpha, blue, green, red


def title(fix: Fix) -> str:
    return with_prefix(fix.frequency_hz, "Hz") if fix.frequency_hz else "Unknown frequency"


def stations_of(fix: Fix) -> list[str]:
    return sorted({station for station, _, _ in fix.lines})


def some_lines(fix: Fix) -> list:
    lines = fix.lines
    return lines[::-(-len(lines) // MOST_LINES)]


def properties(fix: Fix) -> dict[str, Any]:
    keys = ("frequency_hz", "latitude_deg", "longitude_deg", "error_m", "bearings", "major_m",
            "minor_m", "orientation_deg", "first_time_s", "last_time_s")
    return {**without_unknowns({key: getattr(fix, key) for key in keys}),
            "stations": stations_of(fix),
            "mirrors": [{"latitude_deg": latitude, "longitude_deg": longitude}
                        for latitude, longitude in fix.mirrors]}


def shapes(fix: Fix) -> Iterator[tuple[str, str, str, Points]]:
    """Each one's role, geometry, name and points."""
    yield "fix", "Point", title(fix), [(fix.latitude_deg, fix.longitude_deg)]
    yield "ellipse", "Polygon", f"{title(fix)}, 95 %", fix.outline
    for mirror in fix.mirrors:
        yield "mirror", "Point", f"{title(fix)}, mirror", [mirror]
    for station, start, end in some_lines(fix):
        yield "bearing", "LineString", station, [start, end]


def east_and_north(points: Points) -> list[list[float]]:
    """A shape over the date line keeps to its first point's side."""
    first = points[0][1]
    return [[round(first + (longitude - first + 180) % 360 - 180, 7), round(latitude, 7)]
            for latitude, longitude in points]


def geojson(fixes: Sequence[Fix]) -> dict[str, Any]:
    features = []
    for fix in fixes:
        for role, kind, name, points in shapes(fix):
            path = east_and_north(points)
            coordinates = {"Point": path[0], "LineString": path, "Polygon": [path]}[kind]
            features.append({
                "type": "Feature", "geometry": {"type": kind, "coordinates": coordinates},
                "properties": {"name": name, "role": role,
                               **(properties(fix) if role == "fix" else {})}})
    return {"type": "FeatureCollection", "features": features}


def nested(parent: Element, path: str, text: str = "") -> Element:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = "".join(letter if letter.isprintable() else "?" for letter in text)
    return parent


def kml(fixes: Sequence[Fix]) -> ElementTree:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    style = SubElement(document, "Style", id="plain")
    nested(style, "LineStyle/color", KML_COLOURS["line"])
    nested(style, "PolyStyle/color", KML_COLOURS["area"])
    for fix in fixes:
        folder = SubElement(document, "Folder")
        nested(folder, "name", title(fix))
        for role, kind, name, points in shapes(fix):
            mark = SubElement(folder, "Placemark")
            nested(mark, "name", name)
            if role == "fix":
                nested(mark, "description", f"± {fix.error_m:.0f} m, from {fix.bearings} bearings")
            nested(mark, "styleUrl", "#plain")
            shape = SubElement(mark, kind)
            if kind != "Point":
                nested(shape, "tessellate", "1")
            nested(shape, "outerBoundaryIs/LinearRing/" * (kind == "Polygon") + "coordinates",
                   " ".join(f"{east},{north}" for east, north in east_and_north(points)))
    return ElementTree(root)
