# SPDX-License-Identifier: GPL-3.0-or-later
"""The package describes itself."""
import inspect

from gnuradio.subspace import subspace_python

import stubs


def test_the_type_stubs_are_current():
    assert stubs.STUB_FILE.read_text() == stubs.render(), "run ./dev stubs"


def test_every_class_and_function_has_more_than_a_signature():
    for name, member in vars(subspace_python).items():
        if inspect.isclass(member):
            assert member.__doc__, name
        elif inspect.isroutine(member):
            assert len(member.__doc__.strip().splitlines()) > 2, name
