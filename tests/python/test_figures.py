# SPDX-License-Identifier: GPL-3.0-or-later
import subprocess
import sys


def test_the_manuals_figures_can_be_redrawn(tmp_path):
    subprocess.run([sys.executable, "-m", "figures", "--trials", "0.002", "--out", tmp_path],
                   check=True, timeout=200)
    assert len(list(tmp_path.glob("*.png"))) == 3
    assert "| `ideal` | 100 / 100 |" in (tmp_path / "sensing.md").read_text()
