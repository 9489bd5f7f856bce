# SPDX-License-Identifier: GPL-3.0-or-later
"""The command on recordings in the page cache."""
import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from gnuradio import subspace

from command import LAUNCHER
from graphs import UNIT, scene
from harness import cpu_seconds, wall_seconds
from heimdall import v1_frame

CHANNELS = 8
PIECE = 2**20


def usage(*arguments):
    """The command's processor seconds and its peak resident megabytes."""
    with tempfile.NamedTemporaryFile("r") as figures:
        text = subprocess.check_output(["/usr/bin/time", "-o", figures.name, "-f", "%U %S %M",
                                        LAUNCHER, *arguments], text=True)
        user, system, kilobytes = map(float, figures.read().split())
    assert "3 emitters in 100 %" in text
    return user + system, kilobytes / 1024


def write_sigmf(stem, x, datatype, pieces):
    parts = x.T.copy().view(np.float32)
    data = {"cf32_le": parts, "ci16_le": (500 * parts).astype("<i2"),
            "cu8": (4 * parts + 128).astype("u1")}[datatype].tobytes()
    with open(f"{stem}.sigmf-data", "wb") as file:
        file.writelines([data] * pieces)
        os.fsync(file)  # or the kernel would write it out while the command is timed
    fields = {"core:datatype": datatype, "core:version": "1.2.0", "core:num_channels": len(x)}
    Path(f"{stem}.sigmf-meta").write_text(json.dumps({"global": fields, "captures": []}))
    return [stem]


def command_rate(inputs, pieces, *options):
    return pieces * PIECE / usage("sense", *inputs, *options)[0] / 1e6


def large_file(report):
    report.heading("gr-subspace sense on 2 GB of 8-channel ci16, start-up included")
    x = scene(CHANNELS, 3, PIECE)
    inputs, in_memory = write_sigmf("large", x, "ci16_le", 64), np.tile(x, 16)
    report.ratio("over subspace.sense in memory", partial(command_rate, inputs, 64),
                 lambda: 16 * PIECE / cpu_seconds(lambda: subspace.sense(in_memory)) / 1e6, 0.7,
                 UNIT)
    report.rate("resident memory", lambda: usage("sense", *inputs)[1], "MB")
    report.rate("the same on a tenth of the file",
                lambda: usage("sense", *write_sigmf("tenth", x, "ci16_le", 6))[1], "MB")
    os.remove("large.sigmf-data")


def formats(report):
    report.heading("gr-subspace sense on 2^24 samples of 8 channels, start-up included")
    x, pieces = scene(CHANNELS, 3, PIECE), 16

    def npy():
        np.save("x.npy", np.tile(x, pieces))
        return ["x.npy"]

    def numbered(suffix, contents):
        names = [f"x_{index}.{suffix}" for index in range(len(contents))]
        for name, content in zip(names, contents):
            Path(name).write_bytes(content)
        return names

    writers = {f"SigMF {datatype}": partial(write_sigmf, "x", x, datatype, pieces)
               for datatype in ("cf32_le", "ci16_le", "cu8")}
    writers.update({
        ".npy": npy,
        "a .cf32 file a channel": lambda: numbered("cf32", np.tile(x, pieces)),
        "Heimdall .iqf": lambda: numbered("iqf", [v1_frame(x, k) for k in range(pieces)]),
    })
    for name, write in writers.items():
        report.rate(name, partial(command_rate, write(), pieces), UNIT)
        for path in Path().glob("x*"):
            path.unlink()


def start_up(report):
    report.heading("Whole commands, by the clock on the wall")
    subprocess.check_output([LAUNCHER, "simulate", "small", "--duration", "8192"])
    for arguments in "sense small", "recover small", "demo --force":
        call = partial(subprocess.check_output, [LAUNCHER, *arguments.split()])
        report.rate(arguments, partial(wall_seconds, call), "s")


def run(report):
    for section in large_file, formats, start_up:
        section(report)
