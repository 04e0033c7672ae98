"""Project files: a zip of JSON, PNG and arrays."""

import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from workbench.core import limits
from workbench.core.document import Project
from workbench.core.errors import WorkbenchError
from workbench.core.progress import report
from workbench.io.datasets.packing import arrays_in
from workbench.io.files import clear_old_drafts, naming, replacing
from workbench.io.projects import version1
from workbench.io.projects.manifest import VERSION, Manifest
from workbench.io.projects.members import Members, packed_project, unpacked_project
from workbench.io.sources import open_zip

SUFFIX = ".gwb"
_MANIFEST = "project.json"
_LARGEST = limits.UNPACKED_BYTES - (1 << 26)  # any larger, and it might not open again


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(
    project: Project, path: Path, may_replace: Callable[[], bool] = lambda: True
) -> bool:
    """Write the whole file or nothing. It is False if `may_replace`, asked at the end, forbids it."""
    manifest, members = packed_project(project)
    size = sum(array.nbytes for array in members.arrays.values())
    size += sum(len(scan) for scan in members.scans.values())
    try:
        with naming(path), replacing(path) as stream:
            limits.require_within(size, _LARGEST, "bytes")
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                # Unlike pydantic, json can write a file name that is not valid Unicode.
                archive.writestr(
                    _MANIFEST, json.dumps(manifest.model_dump(), indent=1, default=repr)
                )
                _write_members(members, archive)
            if not may_replace():
                raise _Forbidden
    except _Forbidden:
        return False
    clear_old_drafts(path)
    return True


class _Forbidden(Exception):
    """Leaves `replacing` without replacing anything."""


def _write_members(members: Members, archive: zipfile.ZipFile) -> None:
    for done, (name, array) in enumerate(members.arrays.items()):
        report("Saving", done, len(members.arrays))
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        archive.writestr(f"{name}.npy", buffer.getbuffer())
    for name, scan in members.scans.items():
        archive.writestr(name, scan, zipfile.ZIP_STORED)


def load_project(path: Path) -> Project:
    """Of this or any earlier format version. The file is left as it is."""
    with naming(path), open_zip(path) as archive:
        try:
            return _project_in(archive)
        except WorkbenchError:
            raise
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise WorkbenchError(f"the project is damaged ({where}: {first['msg']})") from None
        except (KeyError, IndexError, ValueError, TypeError) as error:
            raise WorkbenchError(f"the project is damaged ({error})") from None


def _project_in(archive: zipfile.ZipFile) -> Project:
    raw = json.loads(archive.read(_MANIFEST))
    if raw["version"] > VERSION:
        raise WorkbenchError(
            f"it has format version {raw['version']}, from a newer Glyph Workbench; "
            f"this one reads up to version {VERSION}, so please upgrade"
        )
    scans = {name: archive.read(name) for name in archive.namelist() if name.endswith(".png")}
    members = Members(arrays_in(archive), scans)
    if raw["version"] == 1:
        return version1.migrated(version1.Manifest.model_validate(raw), members)
    return unpacked_project(Manifest.model_validate(raw), members)
