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


def application():
    from PyQt5 import QtWidgets
    if not applications:
        applications.append(QtWidgets.QApplication.instance() or QtWidgets.QApplication([]))
    return applications[0]


def window(script, **parameters):
    """The flowgraph of a compiled example, not yet started."""
    application()
    specification = importlib.util.spec_from_file_location(script.stem, script)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return getattr(module, script.stem)(**parameters)


def require_fit(graph):
    """On a screen of 1280 by 720, with no scrolling."""
    needed = graph.top_widget.minimumSizeHint()
    assert max(needed.width() + 22, graph.width()) <= 1260, needed
    assert max(needed.height() + 22, graph.height()) <= 690, needed


@contextmanager
def running(graph):
    """Yields a function that keeps the window alive until a condition holds."""
    graph.start()
    graph.show()
    try:
        yield lambda condition, timeout=30: wait_until(
            lambda: applications[0].processEvents() or condition(), timeout)
        require_fit(graph)
    finally:
        graph.stop()
        graph.wait()
        graph.hide()
