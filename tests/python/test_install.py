# SPDX-License-Identifier: GPL-3.0-or-later
"""An installation in another prefix stands on its own."""
import os
import platform
import subprocess
import sys

import pytest

from command import LAUNCHER
from manual import ROOT, listings


@pytest.mark.timeout(300)
def test_the_command_the_blocks_and_the_cmake_package(tmp_path):
    prefix = tmp_path / "a prefix"
    subprocess.run(["cmake", "--install", LAUNCHER.parents[1], "--prefix", prefix], check=True)
    (tmp_path / "CMakeLists.txt").write_text(listings(ROOT / "docs/install.md", "cmake")[0])
    (tmp_path / "bearing.cc").write_text(listings(ROOT / "docs/install.md", "cpp")[0])
    script = f"""
        . "{prefix}/share/gr-subspace/env.sh"
        gr-subspace simulate scene
        grcc -o . "{prefix}/share/gr-subspace/flowgraphs/replay.grc"
        {sys.executable} replay.py
        {sys.executable} -c 'from gnuradio import subspace; print(open("/proc/self/maps").read())'
        cmake -B out -G Ninja && cmake --build out && out/bearing
    """
    output = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, text=True,
                                     env={key: os.environ[key] for key in ("PATH", "HOME")})
    assert output.count('"count":2') == 32
    assert str(LAUNCHER.parents[1]) not in output
    assert output.endswith("1 at 70\n")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX is x86's")
def test_a_caller_built_for_avx_is_told_why_it_cannot_be():
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    done = subprocess.run(["c++", "-std=c++17", "-mavx2", "-fsyntax-only", "-xc++", *eigen,
                           ROOT / "include/gnuradio/subspace/types.h"], capture_output=True)
    assert done.returncode != 0 and b"without -march=native" in done.stderr
