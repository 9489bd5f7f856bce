# SPDX-License-Identifier: GPL-3.0-or-later
"""The gr-subspace command."""

import importlib
import os
import re
import select
import signal
import sys
from typing import Optional, Sequence

from gnuradio import gr

from .outputs import begin_run
from .parser import parse

INTERRUPTED = 128 + signal.SIGINT


def output_is_closed() -> bool:
    """Whether standard output is a pipe that nobody reads any more."""
    watcher = select.poll()
    watcher.register(sys.stdout, select.POLLERR)
    return bool(watcher.poll(0))


def reason(error: Exception) -> str:
    no_thread = re.search("thread_resource_error|can't start new thread", str(error))
    if isinstance(error, MemoryError) or no_thread:
        return "there is not enough memory for this input and these settings"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def main(arguments: Optional[Sequence[str]] = None) -> int:
    """Returns the exit status: 0, 1 for bad input or a failure, 2 for bad usage."""
    sys.stdout.reconfigure(errors="replace")  # type: ignore[attr-defined]
    options = parse(arguments)
    # Blocks keep their failures for us to report, so their log would only repeat them.
    gr.logging().set_default_level(gr.log_levels.info if options.verbose else gr.log_levels.off)
    # Ending by an exception lets a radio's client take leave of its server.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        begin_run(options)
        importlib.import_module(f".{options.module}", __name__).run(options)
        sys.stdout.flush()
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        closed = output_is_closed()
        if not closed:
            print("gr-subspace:", *reason(error).splitlines(), file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would retry
        return 0 if closed else 1
