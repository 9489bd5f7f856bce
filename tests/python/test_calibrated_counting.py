# SPDX-License-Identifier: GPL-3.0-or-later
"""Counting against noise that was measured."""

import numpy as np
import pytest
from gnuradio import subspace
from figures.sensing import calibrated_rule, percent_found, percent_right


@pytest.mark.parametrize("name",
                         ["corr:3", "corr:3,gain:10,dc", "jam:5", "duty:10", "agc", "col:4"])
def test_any_steady_noise_is_taken_out(name):
    for n, k in (4, 0), (4, 2), (8, 3):
        assert percent_right([calibrated_rule], name, n, k, 40)[0] >= 97


@pytest.mark.parametrize("n, k, best_pooled_db",
                         [(2, 1, -10.6), (4, 1, -15.6), (4, 3, -12.2), (8, 1, -19.8)])
def test_sensitivity_is_within_a_decibel_of_the_best_pooled_rule(n, k, best_pooled_db):
    assert percent_found(calibrated_rule, n, k, 150, best_pooled_db + 1) >= 90


@pytest.mark.parametrize("n, capture_windows", [(2, 16), (4, 1), (4, 16), (8, 16)])
def test_the_false_alarm_setting_holds_within_a_factor_of_two(n, capture_windows):
    window = 16 * 16 * n
    rates = {0.1: [], 0.01: []}
    for seed in range(200):
        scene = subspace.Scene.scenario("corr:3", n, 0, seed)
        x, capture = scene.generate(20 * window), scene.quiet().generate(capture_windows * window)
        for rate, alarms in rates.items():
            decisions = subspace.sense(x, 16 * n, noise=capture, false_alarm=rate, realign=False)
            alarms += [decision.occupied for decision in decisions]
    for rate, alarms in rates.items():
        assert rate / 2 < np.mean(alarms) < 2 * rate
