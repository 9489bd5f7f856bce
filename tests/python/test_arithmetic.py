# SPDX-License-Identifier: GPL-3.0-or-later
"""A call leaves the arithmetic of the program that made it as it was."""
import subprocess
import sys

PROGRAM = """
from gnuradio import subspace
array = subspace.Array.ula(5)
x = subspace.Scene(array, subspace.busy_band(1), "tuner,imp:16").generate(1 << 18)
subspace.sense(x)
subspace.find_sources(x, array)
subspace.survey(x, 2.4e6, array, waveforms=True)
subspace.suppress(x)
print(float("1e-310") * 2 > 0)
"""


def test_subnormal_numbers_are_not_flushed_afterwards():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True) == "True\n"
