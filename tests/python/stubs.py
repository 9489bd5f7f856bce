# SPDX-License-Identifier: GPL-3.0-or-later
"""Derives the type stubs from the bindings' signatures. `./dev stubs` runs it."""

import inspect
import re
import textwrap
from pathlib import Path

from gnuradio.subspace import subspace_python

STUB_FILE = Path(__file__).resolve().parents[2] / "python/subspace/subspace_python.pyi"
HEADER = '''# SPDX-License-Identifier: GPL-3.0-or-later
# Written by `./dev stubs` from the bindings.
# flake8: noqa
import os
from typing import Any, Optional, Sequence, Union, overload

import numpy
from gnuradio import gr
from numpy.typing import ArrayLike
'''
NDARRAY = r"numpy\.ndarray(\[numpy\.\w+(\[[^\]]*\])?(, flags\.\w+)*\])?"


def plain_types(text, array_type, list_type):
    for pattern, replacement in [
        (r"gnuradio\.subspace\.subspace_python\.", ""),
        (r"gnuradio\.gr\.gr_python\.", "gr."),
        (NDARRAY, array_type),
        (r"\[\d+\]", ""),
        (r"\bList\[", list_type + "["),
        (r"\b(Dict|Tuple)\[", lambda match: match[0].lower()),
        (r"\b(handle|object|buffer|pmt\.[\w.]+)(?=[,)\]]| =|$)", "Any"),
        (r"os\.PathLike", "Union[str, os.PathLike]"),
        (r"self: \w+", "self"),
        (r"= (<[^>]*>|nan)", "= ..."),
    ]:
        text = re.sub(pattern, replacement, text)
    return text


def signatures(function):
    """(arguments, result) of each overload."""
    name = re.escape(function.__name__)
    found = re.findall(rf"^(?:\d+\. )?{name}\((.*)\) -> (.*)$", function.__doc__, re.MULTILINE)
    return [(plain_types(arguments, "ArrayLike", "Sequence"),
             plain_types(result, "numpy.ndarray", "list")) for arguments, result in found]


def function_lines(name, function, decorators=()):
    forms = signatures(function)
    for arguments, result in forms:
        yield from ["@overload"] * (len(forms) > 1) + list(decorators)
        yield f"def {name}({arguments}) -> {result}: ..."


def member_lines(name, member):
    if isinstance(member, property):
        yield from function_lines(name, member.fget, ["@property"])
        if member.fset:
            yield from function_lines(name, member.fset, [f"@{name}.setter"])
    elif isinstance(member, staticmethod):
        yield from function_lines(name, member.__func__, ["@staticmethod"])
    elif inspect.isroutine(member) and hasattr(member, "__func__"):
        yield from function_lines(name, member)


def class_text(name, bound):
    base = bound.__base__
    parent = "" if base.__name__ == "pybind11_object" else \
        "(" + plain_types(f"{base.__module__}.{base.__name__}", "", "") + ")"
    body = [line for item in vars(bound).items() for line in member_lines(*item)] or ["..."]
    return f"class {name}{parent}:\n" + textwrap.indent("\n".join(body), "    ")


def render():
    parts = [HEADER.rstrip()]
    for name, member in sorted(vars(subspace_python).items()):
        if inspect.isclass(member):
            parts.append(class_text(name, member))
        elif inspect.isroutine(member):
            parts.append("\n".join(function_lines(name, member)))
        elif name == "__version__" or not name.startswith("_"):
            parts.append(f"{name}: {type(member).__name__}")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    STUB_FILE.write_text(render())
