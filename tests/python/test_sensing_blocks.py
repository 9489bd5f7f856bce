# SPDX-License-Identifier: GPL-3.0-or-later
"""The sensing blocks in flowgraphs: chunks, tags and messages."""

import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, subspace

from flowgraphs import collect, feed, run, sender, wait_until
from signals import tag

WINDOW = 4096  # at 4 channels
RATE = 1e6


def scene(length, name="ideal", sources=2, channels=4):
    return subspace.Scene.scenario(name, channels, sources, snr_db=15).generate(length)


def decide(x, tags=(), chunk=None, **settings):
    graph, block = gr.top_block(), subspace.sensing(len(x), **settings)
    feed(graph, x, block, tags, chunk)
    sink = collect(graph, block)
    run(graph)
    assert block.failure() == ""
    return subspace.Decision.from_items(sink.data(), len(x))


def spans(decisions):
    return [(d.sample_start, d.sample_count) for d in decisions]


def stamp(offset, seconds):
    return tag(offset, "rx_time",
               pmt.make_tuple(pmt.from_uint64(int(seconds)), pmt.from_double(seconds % 1)))


@pytest.mark.parametrize("name, settings", [
    ("all", {}), ("slip:300", {}), ("ideal", {"bands": 4, "frame_len": 100}),
    ("ideal", {"averaging": "sliding", "hop": 3, "frame_len": 37}), ("ideal", {"frame_len": 4})])
def test_any_chunks_give_what_numpy_gives(name, settings):
    x = scene(7 * WINDOW + 777, name)
    expected = [d.to_json() for d in subspace.sense(x, **settings)]
    for chunk in None, 61, 5003:
        assert [d.to_json() for d in decide(x, chunk=chunk, **settings)] == expected


class OneBurst(gr.sync_block):
    """Sends all its samples at once, and then falls silent without ending."""

    def __init__(self, x):
        super().__init__("one_burst", [], [np.complex64] * len(x))
        for port in range(len(x)):
            self.set_min_output_buffer(port, 4 * x.shape[1])
        self.rest = x

    def work(self, _inputs, outputs):
        count = min(len(outputs[0]), self.rest.shape[1])
        for output, row in zip(outputs, self.rest):
            output[:count] = row[:count]
        self.rest = self.rest[:, count:]
        time.sleep(0.001)
        return count


@pytest.mark.parametrize("windows", [70, 200])
def test_a_backlog_comes_out_whole_though_the_source_falls_silent(windows):
    x = scene(windows * WINDOW)
    graph, source, block = gr.top_block(), OneBurst(x), subspace.sensing(4)
    for port in range(4):
        graph.connect((source, port), (block, port))
    sink = collect(graph, block)
    due = windows - 4  # the search for slips looks ahead
    graph.start()
    try:
        wait_until(lambda: len(subspace.Decision.from_items(sink.data(), 4)) >= due)
    finally:
        graph.stop()
        graph.wait()
    got = subspace.Decision.from_items(sink.data(), 4)[:due]
    assert [d.to_json() for d in got] == [d.to_json() for d in subspace.sense(x)[:due]]


def test_the_blocks_wired_by_hand_match_the_chain():
    x = scene(3 * WINDOW)
    graph = gr.top_block()
    frames, fit = subspace.frame_subspaces(4), subspace.order_fit(4)
    feed(graph, x, frames)
    graph.connect(frames, subspace.subspace_average(4), fit)
    sink, orders = collect(graph, fit), blocks.vector_sink_f()
    graph.connect((frames, 1), subspace.eigenvalue_order(4, rule="mdl"), orders)
    run(graph)
    got = subspace.Decision.from_items(sink.data(), 4)
    assert [d.to_json() for d in got] == [d.to_json() for d in subspace.sense(x)]
    assert orders.data() == [2, 2, 2]


def test_the_shortest_input_ends_the_graph():
    x = scene(40 * WINDOW)
    assert spans(decide([x[0], x[1, :5000], x[2], x[3]])) == [(0, WINDOW), (WINDOW, 904)]
    assert decide(x[:, :5]) == []


def test_decisions_carry_time_and_frequency_and_a_true_stamp_is_no_gap():
    start = 1_800_000_000.25
    tags = [stamp(0, start), tag(0, "rx_rate", RATE), tag(0, "rx_freq", 433e6),
            stamp(5000, start + 5000 / RATE), tag(5000, "rx_freq", 433e6)]
    decisions = decide(scene(3 * WINDOW), tags)
    assert spans(decisions) == [(k * WINDOW, WINDOW) for k in range(3)]
    assert [d.time_s - start
            for d in decisions] == pytest.approx(np.arange(3) * WINDOW / RATE, abs=1e-6)
    assert {d.frequency_hz for d in decisions} == {433e6}


@pytest.mark.parametrize("averaging", ["block", "sliding"])
@pytest.mark.parametrize("event", [
    stamp(5000, 10.005010), tag(5000, "rx_freq", 2e8), tag(5000, "rx_rate", 2e6),
    tag(5000, "gap", "lost")])
def test_no_window_spans_a_gap_or_a_retune(event, averaging):
    tags = [stamp(0, 10), tag(0, "rx_rate", RATE), tag(0, "rx_freq", 1e8), event]
    decisions = decide(scene(5000 + WINDOW), tags, averaging=averaging)
    assert spans(decisions)[-1] == (5000, WINDOW)
    assert max(sum(span) for span in spans(decisions)[:-1]) == 5000
    assert {d.count for d in decisions} == {2}


def test_settings_win_over_tags_that_contradict_them():
    tags = [stamp(0, 10), tag(0, "rx_rate", 2.4e6), tag(0, "rx_freq", 1e8),
            tag(5000, "rx_freq", 2e8)]
    decisions = decide(scene(5000 + WINDOW), tags, sample_rate=48e3, frequency=1.003e8)
    assert {(d.sample_rate, d.frequency_hz) for d in decisions} == {(48e3, 1.003e8)}
    assert spans(decisions)[-1] == (5000, WINDOW)
    assert decisions[-1].time_s == pytest.approx(10 + 5000 / 48e3)
    followed = decide(scene(5000 + WINDOW), tags, frequency=1e8)
    assert [d.frequency_hz for d in followed] == [1e8, 1e8, 2e8]


@pytest.mark.parametrize("every", [10, 300])
def test_a_storm_of_absurd_stamps_does_not_starve_the_averager(every):
    rng = np.random.default_rng(0)
    storm = [stamp(offset, rng.uniform(0, 1e9)) for offset in range(0, 6 * WINDOW, every)]
    junk = [tag(9, "rx_time", "noon"), tag(9, "rx_rate", float("nan")), tag(9, "rx_freq", "high")]
    decisions = decide(scene(6 * WINDOW), [tag(0, "rx_rate", RATE), *storm, *junk])
    assert [d.count for d in decisions if d.frames == 16] == [2] * 5


def test_bursts_get_tags_and_messages_and_the_plot_outputs_follow():
    emitter = subspace.Emitter(20, 10, start=WINDOW + 512, duration=768, period=3 * WINDOW)
    x = subspace.Scene(subspace.Array.ula(4), [emitter]).generate(6 * WINDOW)
    graph, block = gr.top_block(), subspace.sensing(4)
    feed(graph, x, block, [stamp(0, 5), tag(0, "rx_rate", RATE)])
    count, statistic, threshold = sinks = [blocks.vector_sink_f() for _ in range(3)]
    for port, sink in enumerate(sinks, 1):
        graph.connect((block, port), sink)
    bursts, decisions = blocks.message_debug(), blocks.message_debug()
    graph.msg_connect(block, "bursts", bursts, "store")
    graph.msg_connect(block, "decisions", decisions, "store")
    run(graph)

    occupied = [False, True, False] * 2
    assert count.data() == [0] * 6
    assert np.greater(statistic.data(), threshold.data()).tolist() == occupied
    assert [pmt.to_python(decisions.get_message(k))["occupied"] for k in range(6)] == occupied
    edges = [(event, start + late) for start in (WINDOW + 512, 4 * WINDOW + 512)
             for event, late in (("burst_start", 0), ("burst_stop", 768))]
    messages = [pmt.to_python(bursts.get_message(k)) for k in range(bursts.num_messages())]
    assert [(m["event"], m["sample"]) for m in messages] == edges
    assert messages[0]["time_s"] == pytest.approx(5 + edges[0][1] / RATE)
    assert [(t.offset, str(t.key))
            for t in count.tags()] == [(k, e) for k, (e, _) in zip((1, 2, 4, 5), edges)]


def test_a_quiet_tag_teaches_the_noise_until_a_retune():
    x = scene(20 * WINDOW, "corr:6", 0)
    tags = [tag(0, "rx_freq", 1e8), tag(0, "quiet", True), tag(16 * WINDOW, "quiet", False),
            tag(19 * WINDOW, "rx_freq", 2e8)]
    assert [d.count for d in decide(x, tags)][15:] == [1, 0, 0, 0, 1]


def test_messages_setters_and_restarts_while_samples_flow():
    graph, block = gr.top_block(), subspace.sensing(4)
    # One source, since an unlock takes another number of samples from each of several.
    split = blocks.vector_to_streams(gr.sizeof_gr_complex, 4)
    graph.connect(blocks.vector_source_c(scene(16 * WINDOW, "corr:6", 0).T.ravel(), True, 4), split)
    for port in range(4):
        graph.connect((split, port), (block, port))
    latest = blocks.probe_signal_f()
    graph.connect((block, 1), latest)
    say_quiet = sender(graph, block, "quiet")
    graph.start()
    try:
        wait_until(lambda: latest.level() == 1)
        block.set_tolerance_db(10)
        wait_until(lambda: latest.level() == 0)
        graph.lock()
        block.set_tolerance_db(1)
        graph.unlock()
        wait_until(lambda: latest.level() == 1)
        graph.stop()
        graph.wait()
        graph.start()
        say_quiet(16)
        wait_until(lambda: latest.level() == 0)
    finally:
        graph.stop()
        graph.wait()
    assert block.failure() == ""


def test_a_restart_in_the_middle_of_a_backlog():
    # A slip sends the samples through the block's own store, so a stop leaves part of a window.
    graph, block = gr.top_block(), subspace.sensing(4, frame_len=50)
    sources = [blocks.vector_source_c(row, True) for row in scene(16 * WINDOW, "slip:300", 1)]
    for port, source in enumerate(sources):
        graph.connect(source, (block, port))
    counts = blocks.vector_sink_f()
    graph.connect((block, 1), counts)
    for _ in range(30):
        counts.reset()
        for source in sources:
            source.rewind()  # each has stopped at a place of its own
        graph.start()
        try:
            wait_until(lambda: len(counts.data()) > 1000)
        finally:
            graph.stop()
            graph.wait()
        assert np.median(counts.data()) == 1
    assert block.failure() == ""
