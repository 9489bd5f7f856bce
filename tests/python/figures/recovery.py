# SPDX-License-Identifier: GPL-3.0-or-later
"""All the pictures and tables of recovery."""
from pathlib import Path

from . import bearings, separation, sparse, trust
from .tables import write_tables


def draw(folder: Path, trials: float = 1.0) -> None:
    sparse.draw_recovery(folder, trials)
    sparse.draw_ranks(folder, trials)
    write_tables(folder / "recovery.md", {
        "Percent of scenes with every path within 1°": bearings.scenario_table,
        "Percent of bearings within twice their reported error": bearings.coverage_table,
        "Output SINR below the optimum, dB": bearings.sinr_table,
        "SINR below the optimum at random phases, dB: median, 90th percentile":
            separation.separation_table,
        "Percent of bearings confidently wrong / trusted": trust.trust_table,
        "Sparse recovery on Gaussian dictionaries": sparse.error_table,
    }, trials)
