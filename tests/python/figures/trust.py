# SPDX-License-Identifier: GPL-3.0-or-later
"""How often bearings are trusted, and how often confidently wrong, through the Recovery block."""
import numpy as np
from gnuradio import gr, subspace

from flowgraphs import collect, feed, run

from .jammed import gaussian
from .tables import scaled, table

# Each with the azimuths that it can tell apart.
ARRAYS = {
    "circle of 5": (subspace.Array.uca(5, 0.4), 180),
    "line of 4": (subspace.Array.ula(4), 60),
    "line of 8": (subspace.Array.ula(8), 60),
}


def through_recovery(x, array, **settings):
    """The results of a fresh Recovery block."""
    graph, block = gr.top_block(), subspace.recovery(array, **settings)
    feed(graph, x.astype(np.complex64), block)
    items = collect(graph, block)
    run(graph)
    return subspace.RecoveryResult.from_items(items.data(), len(array))


def spread_azimuths(random, count, reach):
    """At least 10 degrees apart."""
    return (np.sort(random.uniform(-reach, reach - 10 * count, count)) + 10 * np.arange(count)
            + random.uniform(0, 10))


def random_phases(random, array, signatures, gain_db=0):
    gains = 10 ** (random.uniform(-gain_db, gain_db, (len(array), 1)) / 20)
    return signatures * gains * np.exp(2j * np.pi * random.uniform(size=(len(array), 1)))


def mismatch(random, array, signatures):
    return signatures * (1 + 0.1 * gaussian(random, *signatures.shape))


def scatter(random, array, signatures, paths=8):
    def scattered():
        ways = np.transpose([array.steering(way) for way in random.uniform(-180, 180, paths)])
        return ways @ gaussian(random, paths) * 0.5 / np.sqrt(paths)

    return signatures + np.transpose([scattered() for _ in signatures.T])


def few(n):
    return 1, n - 2


TUNERS = "random phases, tuners ±3 dB"  # whose gains scale the noise too

# The range of the number of emitters on n antennas, and what befalls their signatures.
SCENES = {
    "random phases": (few, random_phases),
    TUNERS: (few, random_phases),
    "random phases, antennas ±1.5 dB": (few, lambda *scene: random_phases(*scene, gain_db=1.5)),
    "random phases, antennas ±3 dB": (few, lambda *scene: random_phases(*scene, gain_db=3)),
    "random phases and scatter": (few, lambda *scene: random_phases(*scene[:2], scatter(*scene))),
    "n to n + 2 emitters": (lambda n: (n, n + 2), lambda random, array, signatures: signatures),
    "calibrated, mismatch of -20 dB": (few, mismatch),
    "calibrated, scatter 6 dB under the direct path": (lambda n: (1, 1), scatter),
    "the same, with two emitters": (lambda n: (2, 2), scatter),
}


def draw_scene(name, array, reach, random, count=None):
    """One default window of emitters of 10 to 20 dB, and their azimuths."""
    counts, spoil = SCENES[name]
    n, (fewest, most) = len(array), counts(len(array))
    azimuths = spread_azimuths(random, count or random.integers(fewest, most + 1), reach)
    signatures = spoil(random, array, np.transpose([array.steering(way) for way in azimuths]))
    signatures *= 10 ** (random.uniform(10, 20, len(azimuths)) / 20)
    waveforms = gaussian(random, len(azimuths), 1024 * n)
    x = signatures @ waveforms + gaussian(random, n, 1024 * n)
    return random_phases(random, array, x, 3) if name == TUNERS else x, azimuths


def is_wrong(source, azimuths):
    off = abs((source.azimuth_deg - azimuths + 180) % 360 - 180).min()
    return off > max(5, 3 * source.error_deg)


def trust_score(name, array, reach, trials, count=None, route=through_recovery):
    """The percent of bearings that are confidently wrong, and the percent that are trusted."""
    marks = []
    for random in map(np.random.default_rng, range(trials)):
        x, azimuths = draw_scene(name, array, reach, random, count)
        (result,) = route(x, array)
        marks += [(result.trusted and is_wrong(source, azimuths), result.trusted)
                  for source in result.sources]
    return 100 * np.mean(marks, axis=0)


def trust_table(trials):
    return table(["scenes", *ARRAYS], (
        [name, *("{:.1f} / {:.0f}".format(*trust_score(name, *array, scaled(500, trials)))
                 for array in ARRAYS.values())] for name in SCENES))
