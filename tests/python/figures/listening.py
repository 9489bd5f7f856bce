# SPDX-License-Identifier: GPL-3.0-or-later
"""What comes out of Recovery's waveform ports and of Suppress, on a KrakenSDR-like receiver."""
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr, subspace
from gnuradio.subspace import Array, Echo, Emitter, Scene
from scipy import signal

from flowgraphs import feed, run

from .tables import scaled, table, write_tables

RATE = 2.4e6
CHANNEL_RATE = 16000
CIRCLE = Array.uca(5, 0.36)
ECHOES = [Echo(-20, 0.5, 1), Echo(150, 0.3j, 2), Echo(100, -0.2, 5)]


def waveforms(x, array, ports=None, **settings):
    """Of the ports that a source took."""
    graph = gr.top_block()
    sinks = [blocks.vector_sink_c() for _ in range(ports or len(x))]
    block = subspace.recovery(array, waveforms=len(sinks), sample_rate=RATE, **settings)
    feed(graph, x, block)
    for port, sink in enumerate(sinks, 1):
        graph.connect((block, port), sink)
    run(graph)
    return [wave for wave in (np.array(sink.data()) for sink in sinks) if wave.any()]


def sinr_db(wave, sent):
    """With one gain and phase for the whole of it, so that every seam counts as noise."""
    share = abs(np.vdot(sent, wave)) ** 2 / (np.vdot(sent, sent) * np.vdot(wave, wave)).real
    return 10 * np.log10(max(share, 1e-9) / (1 - share))


def audio_db(wave, sent):
    band = signal.butter(4, [300, 3000], "band", fs=CHANNEL_RATE, output="sos")
    return sinr_db(*(signal.sosfilt(band, np.angle(each[1:] * each[:-1].conj()))[100:-100]
                     for each in (wave, sent)))


def handheld(azimuth, snr_db, offset_hz=300e3, **more):
    return Emitter(azimuth, snr_db + 10 * np.log10(12.5e3 / RATE), "voice",
                   bandwidth=12.5e3 / RATE, offset=offset_hz / RATE, **more)


def listen(emitters, seed, seconds=1.0):
    """The ports, the antennas' channel, what was sent in it, and the signatures."""
    scene = Scene(CIRCLE, emitters, "tuner", seed)
    x = scene.generate(seconds * RATE, waveforms=True)
    tuned = subspace.tune_samples(x, RATE, 300e3)
    return waveforms(x[:5], CIRCLE, tune=300e3), tuned[:5], tuned[5:], scene.signatures


def bearings(seed, count):
    random = np.random.default_rng(seed)
    return random.uniform(-180, 180) - 360 * np.arange(count) / count % 360


def fox(seed):
    """Over one antenna's audio."""
    at = (bearings(seed, 6) + 180) % 360 - 180
    ports, antennas, sent, _ = listen([
        handheld(at[0], 25), handheld(at[1], 45, 325e3),
        Emitter(at[2], 10, "am", bandwidth=6e3 / RATE, offset=-412e3 / RATE),
        Emitter(at[3], 17, "fsk", bandwidth=12.5e3 / RATE, offset=-0.0625, duration=66000,
                period=144000),
        Emitter(at[4], 14, "ofdm", bandwidth=0.08, offset=-0.3),
        Emitter(at[5], 2, "chirp", bandwidth=0.05, offset=0.3)], seed)
    one = np.median([audio_db(each, sent[0]) for each in antennas])
    return max(audio_db(port, sent[0]) for port in ports) - one


def doubling(seed):
    """The worse of the two voices, against nulls at the true signatures."""
    first = np.random.default_rng(seed).uniform(-180, 80)
    ports, antennas, sent, _ = listen([handheld(first, 30), handheld(first + 100, 27, 300350)],
                                      seed)
    known = np.linalg.pinv(np.linalg.lstsq(sent.T, antennas.T, rcond=None)[0].T) @ antennas
    return min(max(audio_db(port, voice) for port in ports) - audio_db(best, voice)
               for best, voice in zip(known, sent))


def car(seed, scatter_db):
    """The port that is in use longest, over the best antenna's audio."""
    source = handheld(40, 35, doppler=20 / RATE, scatter=8, scatter_db=scatter_db, delay_spread=7)
    ports, antennas, sent, _ = listen([source], seed)
    longest = max(ports, key=np.count_nonzero)
    return audio_db(longest, sent[0]) - max(audio_db(each, sent[0]) for each in antennas)


def jammed(seed, echoes, array=CIRCLE, kind="noise"):
    """Over the best fixed weights, which are fitted to what was sent."""
    azimuth = np.random.default_rng(seed).uniform(15, 60)
    emitters = [Emitter(azimuth, 10, "ofdm", bandwidth=450e3 / RATE, offset=100e3 / RATE),
                Emitter(-70 if echoes else -40, 35, kind, bandwidth=1, echoes=ECHOES[:echoes],
                        sweep=240)]
    x = Scene(array, emitters, "tuner", seed).generate(120000, waveforms=True)
    antennas, sent = x[:-2].astype(complex), x[-2]
    best = np.linalg.lstsq(antennas.T, sent, rcond=None)[0] @ antennas
    return max(sinr_db(port, sent) for port in waveforms(x[:-2], array)) - sinr_db(best, sent)


def spread(seed, kind):
    """Over an unjammed antenna."""
    azimuth = np.random.default_rng(seed).uniform(0, 90)
    wanted = Emitter(azimuth, -20, "qpsk", bandwidth=0.5)
    jammer = Emitter(-70, 35, kind, bandwidth=1, echoes=ECHOES, sweep=240)
    x, quiet = (Scene(CIRCLE, emitters, "tuner,phase", seed).generate(240000, waveforms=True)
                for emitters in ([wanted, jammer], [wanted]))
    return sinr_db(subspace.suppress(x[:5]), x[5]) - sinr_db(quiet[0], quiet[5])


CASES = [
    ("A handheld at 25 dB among five signals of up to 45 dB", "one antenna's audio", fox),
    ("Two handhelds doubling at 30 and 27 dB; the worse", "audio with known signatures", doubling),
    ("A handheld from a car, 20 Hz of Doppler, scatter at -6 dB", "the best antenna's audio",
     lambda seed: car(seed, -6)),
    ("The same, scatter at 0 dB", "the best antenna's audio", lambda seed: car(seed, 0)),
    ("450 kHz of OFDM at 10 dB, under 35 dB of noise with one echo", "the best fixed weights",
     lambda seed: jammed(seed, 1)),
    ("The same with two echoes", "the best fixed weights", lambda seed: jammed(seed, 2)),
    ("The same on two antennas, with no echo", "the best fixed weights",
     lambda seed: jammed(seed, 0, Array.ula(2, 0.48))),
    ("Suppress: -20 dB, under 35 dB of noise with three echoes", "an unjammed antenna",
     lambda seed: spread(seed, "noise")),
    ("The same under a sweep", "an unjammed antenna", lambda seed: spread(seed, "chirp")),
]


def gains(trials: float) -> str:
    rows = []
    for name, against, measure in CASES:
        found = [measure(seed) for seed in range(scaled(10, trials))]
        rows.append([name, against, f"{np.median(found):+.1f}", f"{min(found):+.1f}"])
    return table(["Scene", "Against", "Median (dB)", "Worst (dB)"], rows)


def draw(folder: Path, trials: float) -> None:
    write_tables(folder / "listening.md", {"Waveforms": gains}, trials)
