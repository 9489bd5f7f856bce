# SPDX-License-Identifier: GPL-3.0-or-later
"""The occupancy map as JSON."""

from typing import Any

from ..subspace_python import RunSummary


def without_unknowns(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def occupancy_map(summary: RunSummary) -> dict[str, Any]:
    columns = summary.columns
    bands = len(columns[0].counts)
    frequencies = [band.frequency_hz for band in summary.bands]
    return without_unknowns({
        "version": 1,
        "bands": bands,
        "sample_rate": summary.sample_rate,
        "frequency_hz": frequencies if len(frequencies) == bands and all(frequencies) else None,
        "sample_start": [column.sample_start for column in columns],
        "sample_count": [column.sample_end - column.sample_start for column in columns],
        "count": [column.counts.tolist() for column in columns],
        "occupied": [column.occupied.astype(bool).tolist() for column in columns],
        "regions": [
            without_unknowns({key: getattr(region, key) for key in (
                "sample_start", "sample_count", "band", "frequency_hz", "count")})
            for region in summary.regions],
    })
