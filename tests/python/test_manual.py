# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's examples run, and its links lead somewhere."""
import os
import re
import subprocess

import pytest
from gnuradio import subspace

from command import LAUNCHER
from manual import PAGES, ROOT, listings


@pytest.mark.parametrize("page", [page for page in PAGES if listings(page, "python")], ids=str)
def test_python_examples(page):
    exec("".join(listings(page, "python")), {})


@pytest.mark.parametrize("page", [page for page in PAGES if listings(page, "sh")], ids=str)
def test_commands(page, tmp_path):
    path = f"{LAUNCHER.parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", "".join(listings(page, "sh"))], cwd=tmp_path, check=True,
                   env={**os.environ, "PATH": path})


def test_the_calibration_file_of_version_1_loads(tmp_path):
    (tmp_path / "c.json").write_text(listings(ROOT / "docs/formats.md", "json")[0])
    loaded = subspace.Calibration.load(tmp_path / "c.json")
    assert (loaded.frequency, loaded.phase_deg[1], loaded.delay_samples[1]) == (433.92e6, 171.3,
                                                                                2.25)


def test_every_key_of_a_result_is_documented():
    array = subspace.Array.ula(4)
    x = subspace.Scene(array, [subspace.Emitter()]).generate(99)
    keys = set(re.findall(r'"(\w+)":', subspace.find_sources(x, array).to_json()))
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs/formats.md").read_text()))


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", page.read_text())}


def test_links_and_their_anchors():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./-]+)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name
            assert target.exists(), (page, name)
            assert not anchor or anchor in anchors_of(target), (page, name, anchor)
