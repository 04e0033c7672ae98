"""Reading within limits, and writing all or nothing."""

import gzip
import io
import json
import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from typing import BinaryIO

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.layout import Ambiguous

_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
_DRAFT_NAME_LENGTH = 40
_LONGEST_WRITE = 600  # seconds; a draft that has been idle for longer was left by a killed write

Stamp = tuple[int, int, int] | None
"""Tells one state of a file from another. None if there is no file."""


def head_of(stream: BinaryIO, count: int) -> bytes:
    """The first bytes, after unzipping if the stream is gzipped."""
    with _unzipped(stream) as plain:
        return plain.read(count)


def contents(stream: BinaryIO) -> bytes:
    """The whole stream, unzipped if it is gzipped."""
    data = io.BytesIO()
    with _unzipped(stream) as plain:
        if plain is stream:
            limits.require_within(stream.seek(0, io.SEEK_END), limits.TABLE_BYTES, "bytes")
            stream.seek(0)
            return stream.read()
        while piece := plain.read(1 << 24):
            data.write(piece)
            limits.require_within(data.tell(), limits.TABLE_BYTES, "unpacked bytes")
    return data.getvalue()


def text_of(data: bytes) -> str:
    """From UTF-8, UTF-16 or UTF-32. Older code pages cannot be told apart, so they are refused."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if _CONTROL_BYTES.search(data, 0, 4096):
            raise WorkbenchError("it is a binary file in no format that can be read") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise WorkbenchError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


@contextmanager
def _unzipped(stream: BinaryIO) -> Iterator[BinaryIO | gzip.GzipFile]:
    is_gzipped = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    try:
        yield gzip.GzipFile(fileobj=stream) if is_gzipped else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise WorkbenchError(f"the gzip data is damaged ({error})") from None


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong with it."""
    try:
        yield
    except Ambiguous as error:
        raise Ambiguous(_named(path, error.question), error.choices) from None
    except (OSError, WorkbenchError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise WorkbenchError(_named(path, cause)) from None


def _named(path: Path | str, cause: str) -> str:
    """The name is not said twice."""
    if cause.startswith((f"{path}:", f"{path} ")):
        return cause
    return f"{path}: {cause.removeprefix(f'{Path(path).name}: ')}"


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a new file that takes the old one's place only once it is whole."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name[:_DRAFT_NAME_LENGTH]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def drafts_of(path: Path) -> list[Path]:
    """The unfinished files that `replacing` has made for this path."""
    return list(path.parent.glob(f".{escape(path.name[:_DRAFT_NAME_LENGTH])}.*.part"))


def clear_old_drafts(path: Path) -> None:
    for draft in drafts_of(path):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _LONGEST_WRITE:
                draft.unlink()


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
