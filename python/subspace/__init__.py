# SPDX-License-Identifier: GPL-3.0-or-later
"""Count, locate and separate the emitters that a coherent antenna array receives."""

from .subspace_python import *  # noqa: F401,F403
