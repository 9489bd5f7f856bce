# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace locate."""

import json
import sys
from argparse import Namespace
from typing import Iterator

from .. import subspace_python as native
from . import maps
from .field import utc
from .outputs import claim, protect, replacing, write_json
from .text import plural


def fix_lines(fix: native.Fix) -> Iterator[str]:
    if fix.reason:
        yield f"{maps.title(fix)}: no fix, since {fix.reason}"
        return
    yield (f"{maps.title(fix)}: {fix.latitude_deg:.6f}, {fix.longitude_deg:.6f} "
           f"± {fix.error_m:.0f} m")
    yield (f"  95 % ellipse: {fix.major_m:.0f} m either way along {fix.orientation_deg:.0f}°, and "
           f"{fix.minor_m:.0f} m across")
    when = ""
    if fix.first_time_s is not None and fix.last_time_s is not None:
        when = f", over {fix.last_time_s - fix.first_time_s:.3g} s from {utc(fix.first_time_s)}"
    yield f"  {plural(fix.bearings, 'bearing')} from {', '.join(maps.stations_of(fix))}{when}"
    for latitude, longitude in fix.mirrors:
        yield f"  or at {latitude:.6f}, {longitude:.6f}, which the arrays cannot tell from it"


def run(options: Namespace) -> None:
    protect([0] if "-" in options.inputs else [])
    claim([options.geojson, options.kml, options.plot], options.force)
    locator = native.Locator(options.heading_error, options.any_time)
    for path in options.inputs:
        locator.add_file(path)
    left_out = ", ".join(f"{count} {reason}" for reason, count in locator.left_out.items())
    if not locator.bearings:
        raise ValueError("no bearing can be used: " + (left_out or "the results hold none"))
    outcomes = locator.fixes()
    fixes = [fix for fix in outcomes if not fix.reason]

    remarks = sys.stderr if options.json else sys.stdout
    for fix in outcomes:
        if options.json and not fix.reason:
            print(json.dumps(maps.properties(fix)))
        else:
            print(*fix_lines(fix), sep="\n", file=remarks)
    if left_out:
        print(f"Bearings left out: {left_out}", file=remarks)

    if options.geojson:
        write_json(options.geojson, maps.geojson(fixes))
    if options.kml:
        with replacing(options.kml) as file:
            maps.kml(fixes).write(file, "utf-8", xml_declaration=True)
    if options.plot:
        from . import map_plot, plots
        plots.save(map_plot.picture(outcomes), options.plot)
    for path in filter(None, (options.geojson, options.kml, options.plot)):
        print(f"Wrote {path}", file=remarks)
