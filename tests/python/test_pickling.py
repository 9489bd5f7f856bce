# SPDX-License-Identifier: GPL-3.0-or-later
import copy
import pickle

import numpy as np
import pytest
from gnuradio import subspace

ARRAY = subspace.Array.uca(5, 0.25, 433e6, metres=True)
X = subspace.Scene(ARRAY, [subspace.Emitter(40, 20, scatter=2)]).generate(5120)
MAKERS = {
    "array": lambda: ARRAY,
    "calibration": lambda: subspace.estimate_calibration(X, frequency=433e6),
    "decision": lambda: subspace.sense(X)[0],
    "result": lambda: subspace.find_sources(X, ARRAY),
    "source": lambda: subspace.find_sources(X, ARRAY).sources[0],
    "mean": lambda: subspace.average_subspaces([X[:, :2], X[:, 2:3]]),
    "sparse": lambda: subspace.recover_sparse(X[:, 0], X[:, :9]),
}


def contents(value):
    if isinstance(value, list):
        return [contents(each) for each in value]
    if not type(value).__module__.endswith("subspace_python"):
        return value
    return {name: contents(getattr(value, name)) for name, member in vars(type(value)).items()
            if isinstance(member, property)}


@pytest.mark.parametrize("name", MAKERS)
def test_a_copy_has_every_attribute_of_the_original(name):
    original = MAKERS[name]()
    for twin in (copy.copy(original), copy.deepcopy(original),
                 pickle.loads(pickle.dumps(original))):
        assert twin is not original and contents(twin)
        np.testing.assert_equal(contents(twin), contents(original))


def test_samples_may_have_an_axis_of_i_and_q():
    pairs = np.stack([X.real, X.imag], -1)
    assert subspace.sense(pairs)[0].to_json() == subspace.sense(X)[0].to_json()
