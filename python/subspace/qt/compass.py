# SPDX-License-Identifier: GPL-3.0-or-later
"""The compass."""

import math

from PyQt5 import QtCore, QtGui, QtWidgets
from PyQt5.QtCore import QPointF, QRectF

from .colours import UNTRUSTED, bearing_colour
from .roster import Entry

SOLID, DASHED, DOTTED = (QtCore.Qt.PenStyle.SolidLine, QtCore.Qt.PenStyle.DashLine,
                         QtCore.Qt.PenStyle.DotLine)
CENTRED = QtCore.Qt.AlignmentFlag.AlignCenter
WIDEST_LABEL = "8888.8888 MHz"
RIM = 27  # pixels around the dial, for its numbers


def spread(wanted: list[float], step: float, low: float, high: float) -> list[float]:
    """Moves ascending positions until they are a step apart, within the limits."""
    placed: list[float] = []
    for position in wanted:
        placed.append(max(position, placed[-1] + step if placed else low))
    for index in reversed(range(len(placed))):
        high = placed[index] = min(placed[index], high)
        high -= step
    return placed


class Compass(QtWidgets.QWidget):
    """Each emitter on the air is a wedge of twice its error to either side."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(380, 200)
        self.setToolTip("Solid: trusted. Grey and dashed: untrusted.\nDotted, with a ring: a "
                        "mirror or grating lobe, which the array cannot tell from the bearing.")
        font = self.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        self.setFont(font)
        self._entries: list[Entry] = []
        self._true = False

    def present(self, entries: list[Entry], true: bool) -> None:
        self._entries = sorted((entry for entry in entries if entry.bearings(true)),
                               key=lambda entry: -entry.signal.seen.power_db)
        self._true = true
        self.update()

    def bearings(self) -> list[float]:
        return sorted(entry.bearings(self._true)[0] for entry in self._entries)

    def _radius(self) -> float:
        beside = self.width() / 2 - self.fontMetrics().horizontalAdvance(WIDEST_LABEL)
        return max(min(self.height() / 2, beside) - RIM, 30)

    def _at(self, bearing: float, radius: float) -> QPointF:
        angle = math.radians(bearing)
        return QPointF(self.width() / 2 + radius * math.sin(angle),
                       self.height() / 2 - radius * math.cos(angle))

    def labels(self) -> list[tuple[Entry, str, QRectF]]:
        """In a column on either side, for as many of the strongest as fit."""
        metrics, radius = self.fontMetrics(), self._radius()
        step = 2 * metrics.height() + 3
        labels = []
        for right in (False, True):
            side = [(self._at(bearing, radius + RIM).y() - step / 2, bearing, entry)
                    for entry in self._entries
                    if ((bearing := entry.bearings(self._true)[0]) < 180) == right]
            side = sorted(side[:self.height() // step], key=lambda each: each[0])
            tops = spread([each[0] for each in side], step, 0, self.height() - step)
            for top, (_, bearing, entry) in zip(tops, side):
                words = f"{entry.name}\n{round(bearing) % 360}°" + " ?" * (not entry.trusted)
                width = metrics.horizontalAdvance(entry.name) + 4
                left = self.width() / 2 + (radius + RIM + 4 if right else -radius - RIM - 4 - width)
                labels.append((entry, words, QRectF(left, top, width, step - 1)))
        return labels

    def _colour(self, entry: Entry) -> QtGui.QColor:
        return bearing_colour(entry.bearings(self._true)[0]) if entry.trusted else UNTRUSTED

    def _draw_dial(self, painter: QtGui.QPainter, radius: float) -> None:
        centre = self._at(0, 0)
        hues = QtGui.QConicalGradient(centre, 90)
        for bearing in range(0, 361, 30):
            hues.setColorAt(1 - bearing / 360, bearing_colour(bearing, on_black=True))
        painter.setPen(QtGui.QPen(QtGui.QBrush(hues), 4))
        painter.drawEllipse(centre, radius, radius)
        for bearing in range(0, 360, 30):
            painter.setPen(QtGui.QColor("#e2e2e2"))
            painter.drawLine(centre, self._at(bearing, radius - 3))
            painter.setPen(QtGui.QColor("#555555"))
            name = "NESW"[bearing // 90] if self._true and bearing % 90 == 0 else str(bearing)
            place = self._at(bearing, radius + 15)
            painter.drawText(QRectF(place.x() - 20, place.y() - 10, 40, 20), CENTRED, name)

    def _draw_emitter(self, painter: QtGui.QPainter, entry: Entry, radius: float) -> None:
        bearing, *others = entry.bearings(self._true)
        colour, centre = self._colour(entry), self._at(0, 0)
        reach = min(2 * entry.signal.seen.error_deg, 180)
        tint = QtGui.QColor(colour)
        tint.setAlpha(60 if reach < 20 else 25)
        painter.setPen(QtCore.Qt.PenStyle.NoPen)
        painter.setBrush(tint)
        if entry.trusted and reach > 0:
            dial = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
            painter.drawPie(dial, round(16 * (90 - bearing - reach)), round(32 * reach))
        painter.setBrush(QtCore.Qt.BrushStyle.NoBrush)
        painter.setPen(QtGui.QPen(colour, 2, SOLID if entry.trusted else DASHED))
        painter.drawLine(centre, self._at(bearing, radius))
        for other in others:
            painter.setPen(QtGui.QPen(colour, 1, DOTTED))
            painter.drawLine(centre, self._at(other, radius - 14))
            painter.setPen(colour)
            painter.drawEllipse(self._at(other, radius - 10), 4, 4)

    def paintEvent(self, _event: QtGui.QPaintEvent) -> None:
        painter, radius = QtGui.QPainter(self), self._radius()
        painter.fillRect(self.rect(), QtGui.QColor("white"))
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        self._draw_dial(painter, radius)
        for entry in self._entries:
            self._draw_emitter(painter, entry, radius)
        for entry, words, box in self.labels():
            colour = self._colour(entry)
            painter.setPen(colour)
            painter.drawText(box, CENTRED, words)
            painter.setPen(QtGui.QPen(colour.lighter(130), 0.6))
            edge = box.left() if box.left() > self.width() / 2 else box.right()
            painter.drawLine(self._at(entry.bearings(self._true)[0], radius),
                             QPointF(edge, box.center().y()))
