# SPDX-License-Identifier: GPL-3.0-or-later
"""A bearing's colour, which is the same in every panel."""

from PyQt5.QtGui import QColor

UNTRUSTED = QColor("#8c8c8c")


def bearing_colour(bearing: float, on_black: bool = False) -> QColor:
    return QColor.fromHsvF(bearing % 360 / 360, 0.85 if on_black else 1, 1 if on_black else 0.72)
