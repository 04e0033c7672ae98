"""Reading within limits, and writing all or nothing."""

import gzip
import os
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

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
_DRAFT_NAME_LENGTH = 40
_LONGEST_WRITE = 600  # seconds; a draft that has been idle for longer was left by a killed write

Stamp = tuple[int, int, int] | None
"""Tells one state of a file from another. None if there is no file."""


def entries(folder: Path) -> list[Path]:
    """A folder's contents in natural order, without what operating systems leave there."""
    from natsort import natsorted

    names = (n for n in os.listdir(folder) if not n.startswith(".") and n.lower() not in _CLUTTER)
    return [folder / name for name in natsorted(sorted(names))]


def head_of(path: Path, count: int = 16) -> bytes:
    """The first bytes, after unzipping if the file is gzipped."""
    with _opened(path) as stream:
        return stream.read(count)


def contents(path: Path) -> bytearray:
    """The whole file, unzipped if it is gzipped."""
    data = bytearray()
    with _opened(path) as stream:
        while piece := stream.read(1 << 22):
            data += piece
            limits.require_within(len(data), limits.TABLE_BYTES, "unpacked bytes")
    return data


def text_of(path: Path) -> str:
    try:
        return contents(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WorkbenchError(
            f"byte {error.start} is not UTF-8 text; save the file as UTF-8"
        ) from None


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO | gzip.GzipFile]:
    with path.open("rb") as stream:
        try:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise WorkbenchError(f"the gzip data is damaged ({error})") from None


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong with it."""
    try:
        yield
    except (OSError, WorkbenchError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise WorkbenchError(cause if cause.startswith(str(path)) else f"{path}: {cause}") from None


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
