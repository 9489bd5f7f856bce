# SPDX-License-Identifier: GPL-3.0-or-later
"""Writing files without losing any."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any, BinaryIO, Iterable, Iterator, Optional


def claim(paths: Iterable[Optional[Path]], force: bool, inputs: Iterable[str] = ()) -> None:
    """Checks, before any work is done, that these files may and can be written."""
    sources = {path.resolve() for name in inputs for path in (Path(name), *sigmf_files(name))}
    claimed = set()
    for path in filter(None, paths):
        target = path.resolve()
        if target in sources:
            raise ValueError(f"{path} is an input, and cannot also be an output")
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
