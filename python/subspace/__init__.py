# SPDX-License-Identifier: GPL-3.0-or-later
"""Count, locate and separate the emitters that a coherent antenna array receives.

Start with the blocks `sensing` and `recovery`, or with `sense` and `find_sources` on NumPy arrays
of [channels, samples]. `Array` describes the antennas, and `Scene` simulates what they receive.
"""

import importlib
import typing

from .subspace_python import *  # noqa: F401,F403
from .subspace_python import __version__  # noqa: F401
from .sound import speaker  # noqa: F401
from .usrp import tune_together  # noqa: F401

if typing.TYPE_CHECKING:
    from .qt.display import display  # noqa: F401
else:
    def __getattr__(name: str) -> typing.Any:
        """Loads Qt only for those who ask for the display."""
        if name != "display":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(".qt.display", __name__).display
