# SPDX-License-Identifier: GPL-3.0-or-later
"""Markdown for the measured figures."""
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def write_tables(path: Path, tables: Mapping[str, Callable[[float], str]], trials: float) -> None:
    path.write_text("\n".join(f"## {title}\n\n{make(trials)}" for title, make in tables.items()))


def scaled(count: float, trials: float) -> int:
    return max(round(count * trials), 2)
