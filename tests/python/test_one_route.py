# SPDX-License-Identifier: GPL-3.0-or-later
"""Every interface takes one route to signatures, with or without a geometry."""
import json

import numpy as np
import pytest
from gnuradio import gr, subspace
from gnuradio.subspace import Array, find_sources, find_sources_in_covariance

from command import gr_subspace
from figures import bearings
from figures.jammed import Scenario, Trial, gaussian
from figures.separation import loss_percentiles
from figures.trust import through_recovery
from flowgraphs import collect, feed, run
from signals import band, delayed

LINE = Array.ula(8)


def azimuths(result):
    return sorted(path.azimuth_deg for source in result.sources for path in source.paths)


@pytest.mark.parametrize("frame_len, frames", [(8, 1), (100, 1), (512, 3), (512, 4), (512, 16)])
def test_the_block_and_the_call_agree_at_any_length(frame_len, frames):
    for seed in range(10):
        x = Trial(Scenario(8, 1, 2), np.random.default_rng(seed)).samples(frame_len * frames)
        (block,) = through_recovery(x, LINE, frame_len=frame_len, frames=frames)
        call = find_sources(x, LINE)
        assert (block.count, block.trusted) == (call.count, call.trusted)
        assert azimuths(block) == pytest.approx(azimuths(call), abs=1e-6)


@pytest.mark.parametrize("name, manual", zip("ABCDEFG", (99, 92, 100, 98, 100, 76, 80)))
def test_the_jammer_scenarios_through_the_block(name, manual):
    assert bearings.scenario_score(bearings.blind, name, 200)[0] >= manual - 5


@pytest.mark.parametrize("samples", [500, 4096])
def test_noise_with_a_quiet_channel_is_no_source(samples):
    array = Array.ula(4)
    for random in map(np.random.default_rng, range(20)):
        x = gaussian(random, 4, samples) * [[1], [1], [0.1], [1]]
        results = [find_sources(x, array), find_sources_in_covariance(np.cov(x), samples, array),
                   *through_recovery(x, array)]
        assert [(result.count, result.sources) for result in results] == [(0, [])] * 3


@pytest.mark.parametrize("names", [
    ("QPSK", "QPSK"), ("FM", "FM"), ("narrow FM", "narrow FM"), ("16-QAM", "16-QAM"),
    ("FM", "BPSK", "QPSK"), ("wide noise", "narrow noise")])
@pytest.mark.parametrize("offsets", [0, 0.1])
def test_waveforms_come_apart_at_random_phases(names, offsets):
    median, worst_tenth = loss_percentiles(names, 20, offsets=offsets)
    assert median < 1 and worst_tenth < 3


def test_signatures_and_waveforms_need_no_geometry(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    signatures = gaussian(random, 4, 2) * [10, 5]
    sent = 1j ** random.integers(4, size=(2, 8192))
    x = (signatures @ sent + gaussian(random, 4, 8192)).astype(np.complex64)
    result = find_sources(x)
    assert not result.trusted and "geometry" in result.untrusted_reason
    assert not {"azimuth_deg", "error_deg"} & json.loads(result.to_json())["sources"][0].keys()
    for signature in signatures.T:
        likeness = [abs(np.vdot(signature, source.signature)) ** 2 for source in result.sources]
        assert max(likeness) > 0.999 * 4 * np.vdot(signature, signature).real

    np.save("x.npy", x)
    text = gr_subspace("recover", "x.npy", "--out", "wave", "--plot", "x.png").stdout
    assert "2 emitters in 100 %" in text and "nan" not in text
    waves = np.vstack([subspace.Recording(f"wave-{port}").read() for port in (0, 1)])
    assert (abs(np.corrcoef(sent, waves)[:2, 2:]).max(axis=1) > 0.98).all()


def test_training_shows_a_source_beside_a_jammer_on_two_antennas():
    pair, random = Array.ula(2), np.random.default_rng(0)
    jammer, wanted = 30 * pair.steering(-40), 3 * pair.steering(30)
    training = np.outer(jammer, gaussian(random, 2048)) + gaussian(random, 2, 2048)
    x = np.transpose([jammer, wanted]) @ gaussian(random, 2, 2048) + gaussian(random, 2, 2048)
    (weights,) = find_sources(x, pair, training).weights.T
    rest = np.outer(jammer, jammer.conj()) + np.eye(2)
    sinr = abs(np.vdot(weights, wanted)) ** 2 / np.vdot(weights, rest @ weights).real
    assert sinr > 0.9 * np.vdot(wanted, np.linalg.solve(rest, wanted)).real
    assert not find_sources(training[:, ::-1], pair, training).sources


@pytest.mark.parametrize("delay", [12, 1000, 4000])
def test_a_late_echo_is_a_path_of_its_source(delay):
    random = np.random.default_rng(1)
    sent = band(random, 4 * 8192, 0.8)
    x = (np.outer(10 * LINE.steering(20), sent) + gaussian(random, 8, len(sent))
         + np.outer(5 * LINE.steering(-50), np.roll(sent, delay)))
    (source,) = through_recovery(x, LINE)[-1].sources
    found = [(path.azimuth_deg, path.power_db) for path in source.paths]
    np.testing.assert_allclose(found, [(20, 20), (-50, 14)], atol=0.5)


@pytest.mark.parametrize("seed", range(10))
def test_training_on_a_jammer_with_an_echo_keeps_the_wanted_source(seed):
    random, circle = np.random.default_rng(seed), Array.uca(5, 0.4)

    def jammer():
        sent = band(random, 5120)
        return (np.outer(50 * circle.steering(-70), sent) + gaussian(random, 5, 5120)
                + np.outer(25 * circle.steering(-20), delayed(sent, 0.7 + seed)))

    x = jammer() + np.outer(2 * circle.steering(40), band(random, 5120, 0.2, 0.04))
    (source,) = find_sources(x, circle, jammer()).sources
    assert (source.azimuth_deg, source.power_db) == pytest.approx((40, 6), abs=2)


@pytest.mark.parametrize("place, reason", [
    (0, "got a decision item where a recovery_result belongs"), (2, "no recovery_result item of"),
    (4, "another number of channels")])
def test_an_item_of_another_kind_version_or_size_is_refused(place, reason):
    graph, block = gr.top_block(), subspace.recovery(LINE)
    feed(graph, gaussian(np.random.default_rng(0), 8, 8192).astype(np.complex64), block)
    sink = collect(graph, block)
    run(graph)
    item = bytearray(sink.data())
    assert len(subspace.RecoveryResult.from_items(bytes(item), 8)) == 1
    item[place] ^= 2
    with pytest.raises(ValueError, match=reason):
        subspace.RecoveryResult.from_items(bytes(item), 8)
