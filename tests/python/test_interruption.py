# SPDX-License-Identifier: GPL-3.0-or-later
"""A signal ends a long calculation."""

import signal
import time

import numpy as np
import pytest
from gnuradio import subspace

from signals import noise


@pytest.mark.parametrize("name", ["recover_sparse", "find_sources", "sense"])
def test_a_signal_is_heard_within_a_second_of_work(name):
    rng = np.random.default_rng(0)
    x = (noise(rng, 128, 64) @ noise(rng, 64, 4096) * 10 + noise(rng, 128, 4096)).astype("F")
    if name == "recover_sparse":
        arguments, settings = (noise(rng, 512, 8), noise(rng, 512, 2048), 1e-6), {}
    elif name == "find_sources":
        arguments, settings = (x, subspace.Array.uca(128, 10.24)), {"elevation": (0, 90)}
    else:
        arguments, settings = (np.tile(x, 32),), {"frame_len": 128}
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            getattr(subspace, name)(*arguments, **settings)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert time.process_time() - start < 1
