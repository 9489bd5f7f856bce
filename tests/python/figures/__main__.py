# SPDX-License-Identifier: GPL-3.0-or-later
"""Redraws the manual's accuracy pictures and tables."""
import argparse
import importlib
from pathlib import Path

AREAS = ["sensing", "recovery", "listening", "survey"]

parser = argparse.ArgumentParser("./dev figures", description=__doc__)
parser.add_argument("--out", type=Path, default="build/figures", metavar="FOLDER")
parser.add_argument("--only", choices=AREAS, help="one group of figures")
parser.add_argument("--trials", type=float, default=1.0, help="scales the number of trials")
options = parser.parse_args()
options.out.mkdir(parents=True, exist_ok=True)
for area in [options.only] if options.only else AREAS:
    importlib.import_module(f".{area}", __package__).draw(options.out, options.trials)
print(f"Wrote {options.out}")
