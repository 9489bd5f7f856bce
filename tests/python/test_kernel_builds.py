# SPDX-License-Identifier: GPL-3.0-or-later
"""The vector kernels as they are built for each instruction set."""
import platform
import subprocess
from pathlib import Path

import pytest

from command import LAUNCHER, azimuths, decisions, gr_subspace
from examples import ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="one instruction set")


def test_no_symbol_of_a_wide_build_can_replace_a_narrow_one():
    objects = list((LAUNCHER.parents[1] / "lib/simd").glob("**/simd_avx*/*.o"))
    symbols = subprocess.check_output(["nm", "-C", *objects], text=True).splitlines()
    assert len(objects) > 10
    assert [line for line in symbols if " W " in line] == []


def test_every_instruction_set_gives_the_same_bearings(tmp_path, monkeypatch):
    gr_subspace("simulate", tmp_path / "x", "--duration", 65536, "--impair", "skew:0.05,slip:20")
    expected = [pytest.approx(azimuths(d), abs=0.01) for d in decisions("recover", tmp_path / "x")]
    for name in "sse2", "avx2":
        monkeypatch.setenv("GR_SUBSPACE_SIMD", name)
        assert [azimuths(d) for d in decisions("recover", tmp_path / "x")] == expected


@pytest.mark.timeout(600)
def test_the_neon_build_passes_the_kernel_tests_under_qemu(tmp_path):
    tests = sorted((ROOT / "tests/simd").glob("*.cc"))
    (tmp_path / "main.cc").write_text("".join(f'#include "{test}"\n' for test in tests)
                                      + "int main() {}\n")
    compiler = ["aarch64-linux-gnu-g++", "-std=c++17", f"-I{ROOT}/lib",
                f"-I{ROOT}/tests/simd/cross"]
    subprocess.run([*compiler, "-c", "-O3", "-ffp-contract=fast", "-fopenmp-simd",
                    "-fno-math-errno",
                    "-fno-strict-aliasing", "-DSUBSPACE_ISA=instruction_set::baseline",
                    *(ROOT / "lib/simd").glob("*.cc")], cwd=tmp_path, check=True)
    subprocess.run([*compiler, "-O1", "-static", "main.cc", *tmp_path.glob("*.o")], cwd=tmp_path,
                   check=True)
    output = subprocess.check_output(["qemu-aarch64", tmp_path / "a.out"], text=True)
    assert output.count("passed") == sum(Path(t).read_text().count("TEST_FIXTURE") for t in tests)
