# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's pages and their examples."""
import re

from examples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def listings(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
