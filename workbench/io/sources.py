"""The files of a folder or an archive, as one kind of list. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.progress import report
from workbench.io.files import contents, head_of

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
_TAR_NAME = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$", re.IGNORECASE)
_DIGITS = re.compile(r"(\d{1,200})")
_TAR_PADDING = 1 << 20
_UTF8_NAME = 0x800  # a zip member's flag
_ARCHIVE_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    gzip.BadGzipFile,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OverflowError,
)


class Entry(NamedTuple):
    """A file in a folder or an archive."""

    name: str  # its path below that, with forward slashes
    open: Callable[[], BinaryIO]

    @property
    def suffix(self) -> str:
        """In lower case, and before any .gz."""
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]

    def head(self, count: int = 16) -> bytes:
        with self.open() as stream:
            return head_of(stream, count)

    def read(self) -> bytes:
        with self.open() as stream:
            return contents(stream)

    def seekable(self) -> BinaryIO:
        """For libraries that find their own way about a file."""
        if self.name.lower().endswith(".gz"):
            return io.BytesIO(self.read())
        return self.open()


def entry_of(path: Path) -> Entry:
    return Entry(path.name, partial(_open_file, path))


def _open_file(path: str | Path) -> BinaryIO:
    return open(path, "rb")


def files_beside(path: Path) -> list[Entry]:
    others = [other for other in path.parent.iterdir() if other != path and other.is_file()]
    return _tidied(map(entry_of, others))


def files_in_folder(folder: Path) -> list[Entry]:
    """At any depth, in natural order, and without what operating systems leave there."""
    found: list[Entry] = []

    def walk(place: str, prefix: str, above: frozenset[str]) -> None:
        report("Listing files")
        real = os.path.realpath(place)
        if real in above:  # a link back up
            return
        for item in list(os.scandir(place)):
            if _is_clutter(item.name):
                continue
            if item.is_dir():
                walk(item.path, f"{prefix}{item.name}/", above | {real})
            elif item.is_file() or not os.path.exists(item.path):  # a dead link gets reported
                found.append(Entry(prefix + item.name, partial(_open_file, item.path)))
        limits.require_within(len(found), limits.ARCHIVE_FILES, "files")

    walk(str(folder), "", frozenset())
    return _tidied(found)


def is_tar(entry: Entry) -> bool:
    return bool(_TAR_NAME.search(entry.name)) or entry.head(262)[257:] == b"ustar"


def files_in_tar(entry: Entry) -> list[Entry]:
    """Each member's size is checked before it is unpacked. Links are not followed."""
    found = []
    size = 0
    with _archive_errors(), entry.open() as stream, tarfile.open(fileobj=stream) as archive:
        for count, member in enumerate(archive, 1):
            report("Unpacking")
            size += member.size
            limits.require_within(count, limits.ARCHIVE_FILES, "files")
            limits.require_within(size, limits.UNPACKED_BYTES, "unpacked bytes")
            content = archive.extractfile(member) if member.isfile() else None
            if content:
                found.append(Entry(member.name, partial(io.BytesIO, content.read())))
        archive.fileobj.read(_TAR_PADDING)  # the checksum is only checked at the very end
    return _tidied(found)


def files_in_zip(entry: Entry) -> list[Entry]:
    # The archive is held in memory, so that no file stays open while its entries live.
    with entry.seekable() as stream:
        limits.require_within(stream.seek(0, io.SEEK_END), limits.UNPACKED_BYTES, "bytes")
        stream.seek(0)
        archive = _checked_zip(io.BytesIO(stream.read()))

    def unpack(member: zipfile.ZipInfo) -> BinaryIO:
        with _archive_errors():
            return io.BytesIO(archive.read(member))

    members = [member for member in archive.filelist if not member.filename.endswith(("/", "\\"))]
    return _tidied(Entry(_name_of(member), partial(unpack, member)) for member in members)


def _name_of(member: zipfile.ZipInfo) -> str:
    """Some Windows programs write backslashes, and macOS writes UTF-8 without saying so."""
    name = member.filename.replace("\\", "/")
    if not (member.flag_bits & _UTF8_NAME or name.isascii()):
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


@contextmanager
def open_zip(source: Path | BinaryIO) -> Iterator[zipfile.ZipFile]:
    with _checked_zip(source) as archive, _archive_errors():
        yield archive


def _checked_zip(source: Path | BinaryIO) -> zipfile.ZipFile:
    with _archive_errors():
        archive = zipfile.ZipFile(source)
    limits.require_within(len(archive.filelist), limits.ARCHIVE_FILES, "files")
    size = sum(member.file_size for member in archive.filelist)
    limits.require_within(size, limits.UNPACKED_BYTES, "unpacked bytes")
    return archive


@contextmanager
def _archive_errors() -> Iterator[None]:
    try:
        yield
    except WorkbenchError:
        raise
    except _ARCHIVE_DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise WorkbenchError(f"the archive is damaged or locked ({cause})") from None


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _tidied(entries: Iterable[Entry]) -> list[Entry]:
    """In natural order, and without clutter."""

    @cache
    def order(part: str) -> tuple[list[Any], str]:
        """natsort gives the same order, in several times as long."""
        pieces: list[Any] = _DIGITS.split(part)
        pieces[1::2] = map(int, pieces[1::2])
        return pieces, part

    keyed = []
    for entry in entries:
        parts = [part for part in entry.name.split("/") if part not in ("", ".")]
        if parts and not any(map(_is_clutter, parts)):
            keyed.append((list(map(order, parts)), Entry("/".join(parts), entry.open)))
    keyed.sort(key=lambda pair: pair[0])
    return [entry for _, entry in keyed]
