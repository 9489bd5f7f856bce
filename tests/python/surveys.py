# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares a survey with what was sent."""

from collections import Counter
from typing import NamedTuple


class Sent(NamedTuple):
    emitter: int
    start_s: float
    duration_s: float
    offset_hz: float
    bandwidth_hz: float
    snr_db: float
    azimuth_deg: float


def sent_by(scene, samples, rate):
    return [Sent(each.emitter, each.sample_start / rate, each.sample_count / rate,
                 each.offset * rate, each.bandwidth * rate, each.snr_db, each.azimuth_deg)
            for each in scene.transmissions(samples)]


def bearing_error(found, azimuth_deg):
    """Of the nearest of the directions that the array cannot tell apart."""
    return min(abs((each.azimuth_deg - azimuth_deg + 180) % 360 - 180)
               for each in (found, *found.ambiguities))


def likeness(sent, found):
    """The overlap of the two boxes over their union, less for a wrong bearing."""
    def overlap(middle, width, other_middle, other_width):
        shared = (width + other_width) / 2 - abs(middle - other_middle)
        return max(min(shared, width, other_width), 0) / max(width, other_width)

    start_s = found.sample_start / found.sample_rate
    slack_hz = found.sample_rate / 1000
    return (overlap(sent.start_s + sent.duration_s / 2, sent.duration_s + 5e-4,
                    start_s + found.duration_s / 2, found.duration_s + 5e-4)
            * overlap(sent.offset_hz, sent.bandwidth_hz + slack_hz, found.offset_hz,
                      found.bandwidth_hz + slack_hz)
            * (1 if found.azimuth_deg is None or bearing_error(found, sent.azimuth_deg) < 8
               else 0.3))


def faults_of(sent, found):
    start_s = found.sample_start / found.sample_rate
    edges = max(abs(start_s - sent.start_s),
                abs(start_s + found.duration_s - sent.start_s - sent.duration_s))
    checks = {"bearing": found.azimuth_deg is None or bearing_error(found, sent.azimuth_deg) <= 3,
              "edges": edges <= 5e-4 + sent.duration_s / 10,
              "bandwidth": 1 / 1.5 <= found.bandwidth_hz / sent.bandwidth_hz <= 1.5}
    return [name for name, passed in checks.items() if not passed]


class Score:
    def __init__(self, sent, found):
        pairs = sorted(((likeness(one, other), i, j) for i, one in enumerate(sent)
                        for j, other in enumerate(found)), reverse=True)
        matches = {}
        for value, i, j in pairs:
            if value > 0.02 and i not in matches and j not in matches.values():
                matches[i] = j
        self.pairs = [(sent[i], found[j]) for i, j in sorted(matches.items())]
        self.missed = [one for i, one in enumerate(sent) if i not in matches]
        self.extra = [other for j, other in enumerate(found) if j not in matches.values()]
        self.wrong = [(faults, *pair) for pair in self.pairs if (faults := faults_of(*pair))]
        groups = {(one.emitter, other.emitter) for one, other in self.pairs}
        emitters = {len(groups), len({one.emitter for one in sent}),
                    len({other.emitter for other in found})}
        self.counts = Counter(
            scenes=1, sent=len(sent), right=len(self.pairs) - len(self.wrong),
            missed=len(self.missed), extra=len(self.extra), grouped=len(emitters) == 1,
            trusted=sum(other.trusted for _, other in self.pairs),
            **Counter(fault for faults, *_ in self.wrong for fault in faults))
