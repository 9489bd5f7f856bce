# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the gr-subspace of the build under test."""
import json
import subprocess
from pathlib import Path

from gnuradio import subspace

LAUNCHER = Path(subspace.__file__).parents[3] / "bin/gr-subspace"


def gr_subspace(*arguments, status=0, **settings):
    done = subprocess.run([LAUNCHER, *map(str, arguments)], capture_output=True, text=True,
                          timeout=100, **settings)
    assert done.returncode == status, done.stderr
    return done


def decisions(*arguments):
    return [json.loads(line) for line in gr_subspace(*arguments, "--json").stdout.splitlines()]


def azimuths(decision):
    return sorted(source["azimuth_deg"] for source in decision["sources"])
