# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the benchmarks: `./dev bench [AREA[.FUNCTION] ...]`, where AREA is a bench_AREA.py here."""

import argparse
import importlib
import os
import platform
import re
import statistics
import tempfile
import time
from pathlib import Path


def cpu_seconds(call):
    """The processor time, over all threads, that a call takes."""
    start = time.process_time()
    call()
    return time.process_time() - start


def wall_seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def calls_a_second(call, jobs):
    """Of the processor, going through all the jobs for a fifth of a second or more."""
    start, done = time.process_time(), 0
    while time.process_time() - start < 0.2:
        for job in jobs:
            call(job)
        done += len(jobs)
    return done / (time.process_time() - start)


class Report:
    """Prints a row for each measurement: the median of the repeats, and their range."""

    repeats = 5

    def heading(self, text):
        print(f"\n{text}", flush=True)

    def rate(self, name, measure, unit):
        """`measure()` returns a figure in `unit`."""
        self._row(name, [measure() for _ in range(self.repeats)], f" {unit}", "")

    def ratio(self, name, ours, baseline, target=None, unit=""):
        """Both return a rate in `unit`. They take turns, so that they meet the same load."""
        pairs = [(ours(), baseline()) for _ in range(self.repeats)]
        ratios = [mine / theirs for mine, theirs in pairs]
        mine, theirs = (statistics.median(rates) for rates in zip(*pairs))
        note = f"{mine:.4g} against {theirs:.4g} {unit}"
        if target is not None:
            met = statistics.median(ratios) >= target
            note += f"; target {target}x {'met' if met else 'MISSED'}"
        self._row(name, ratios, "x", note)

    def _row(self, name, values, unit, note):
        spread = f"[{min(values):.3g} to {max(values):.3g}]"
        median = statistics.median(values)
        print(f"  {name:<44} {median:7.3g}{unit} {spread:<16} {note}", flush=True)


def main():
    areas = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser("./dev bench", description="Measures speed against baselines.")
    parser.add_argument("wanted", nargs="*", metavar="AREA[.FUNCTION]",
                        help=f"one of {', '.join(areas)} (default: all)")
    wanted = parser.parse_args().wanted
    for choice in wanted:
        if choice.partition(".")[0] not in areas:
            parser.error(f"{choice} is not one of {', '.join(areas)}")

    import bare_kernels
    from gnuradio import gr

    gr.logging().set_default_level(gr.log_levels.err)  # odd item sizes would flood the table
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{model[1] if model else platform.machine()}; {bare_kernels.instruction_set} kernels; "
          f"OpenBLAS for {bare_kernels.blas_core}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for choice in wanted or areas:
            area, _, function = choice.partition(".")
            getattr(importlib.import_module(f"bench_{area}"), function or "run")(Report())


if __name__ == "__main__":
    main()
