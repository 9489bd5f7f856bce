# SPDX-License-Identifier: GPL-3.0-or-later
"""Writing files without losing any."""

import contextlib
import json
import os
import stat
from argparse import Namespace
from pathlib import Path
from typing import Any, BinaryIO, Iterable, Iterator, Optional

INPUT_OPTIONS = ("inputs", "noise", "train", "calibration", "array", "gps")

# The files of this run, by device and inode, so that links do not hide them.
_read: set[tuple[int, int]] = set()
_written: dict[tuple[int, int], Path] = {}


def identity(file: "str | os.PathLike | int") -> Optional[tuple[int, int]]:
    """Of a regular file that exists."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def protect(files: "Iterable[str | os.PathLike | int]") -> None:
    """Notes that the run reads these. No output may be one of them, claimed earlier or later."""
    _read.update(filter(None, map(identity, files)))
    for clash in _read & _written.keys():
        raise ValueError(f"{_written[clash]} is an input, and cannot also be an output")


def begin_run(options: Namespace) -> None:
    """Protects the files that the options name. Recordings add their own as they are opened."""
    _read.clear()
    _written.clear()
    for option in INPUT_OPTIONS:
        value = getattr(options, option, None)
        protect(name for name in (value if isinstance(value, list) else [value])
                if isinstance(name, (str, Path)))


def claim(paths: Iterable[Optional[Path]], force: bool, inputs: Iterable[str] = ()) -> None:
    """Checks, before any work is done, that these files may and can be written."""
    wanted = list(filter(None, paths))
    _written.update({found: path for path in wanted if (found := identity(path))})
    protect(inputs)
    claimed = set()
    for path in wanted:
        target = path.resolve()
        if target in claimed:
            raise ValueError(f"{path} is named for two outputs")
        claimed.add(target)
        if path.is_dir():
            raise ValueError(f"{path} is a folder, but must be a file")
        if path.is_file() and not force:
            raise ValueError(f"{path} exists: give --force to overwrite it")
        if not path.exists() and not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise ValueError(f"{path} cannot be written: {path.parent} is not a writable folder")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    is_device = path.exists() and not path.is_file()
    target = path if is_device else path.resolve()
    draft = target if is_device else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with open(draft, "wb") as file:
            yield file
        if not is_device:
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content).encode() + b"\n")


def sigmf_files(name: str) -> list[Path]:
    """The meta file and the data file, from either's name or from their stem."""
    stem = name.removesuffix(".sigmf-meta").removesuffix(".sigmf-data")
    return [Path(f"{stem}.sigmf-meta"), Path(f"{stem}.sigmf-data")]
