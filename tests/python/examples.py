# SPDX-License-Identifier: GPL-3.0-or-later
"""Compiles the example flowgraphs, and runs those with a window."""
import importlib.util
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from flowgraphs import wait_until

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "apps/flowgraphs"

os.environ["GRC_BLOCKS_PATH"] = str(ROOT / "grc")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def compiled(name, folder):
    """The script that grcc writes."""
    done = subprocess.run(["grcc", "-o", folder, EXAMPLES / f"{name}.grc"], capture_output=True,
                          text=True, timeout=100)
    assert done.returncode == 0, done.stdout + done.stderr
    return Path(folder) / f"{name}.py"


applications = []  # Qt allows one, which must outlive every widget


def window(script, **parameters):
    """The flowgraph of a compiled example, not yet started."""
    from PyQt5 import QtWidgets
    applications.append(QtWidgets.QApplication.instance() or QtWidgets.QApplication([]))
    specification = importlib.util.spec_from_file_location(script.stem, script)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return getattr(module, script.stem)(**parameters)


@contextmanager
def running(graph):
    """Yields a function that keeps the window alive until a condition holds."""
    graph.start()
    graph.show()
    try:
        yield lambda condition, timeout=30: wait_until(
            lambda: applications[0].processEvents() or condition(), timeout)
    finally:
        graph.stop()
        graph.wait()
        graph.hide()
