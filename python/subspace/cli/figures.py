# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-subspace figures."""

import importlib
import tempfile
from argparse import Namespace
from pathlib import Path


def run(options: Namespace) -> None:
    folder = options.out
    if folder.is_dir() and any(folder.iterdir()) and not options.force:
        raise ValueError(f"{folder} is not empty: give --force to overwrite the figures in it")
    folder.mkdir(parents=True, exist_ok=True)
    for area in [options.only] if options.only else ["sensing", "recovery"]:
        # Drawn aside, so that Ctrl-C leaves no half-written file.
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as drafts:
            importlib.import_module(f"..figures.{area}", __package__).draw(Path(drafts),
                                                                           options.trials)
            for draft in sorted(Path(drafts).iterdir()):
                print(f"Wrote {draft.replace(folder / draft.name)}", flush=True)
