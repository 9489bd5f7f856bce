# SPDX-License-Identifier: GPL-3.0-or-later
import os
import tempfile
from pathlib import Path

import pytest

# GNU Radio and GRC write caches under HOME.
home = tempfile.TemporaryDirectory(prefix="gr-subspace-home-")
os.environ["HOME"] = home.name


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[3] / "shared"
    if not folder.is_dir():
        pytest.skip("the outside recordings are not in ../shared")
    return folder
