"""Pipeline files, in TOML or JSON. The presets are such files."""

import json
import tomllib
from pathlib import Path

import workbench_resources
from workbench.core.errors import WorkbenchError
from workbench.core.spec import PipelineSpec
from workbench.io.files import naming, replacing, text_of

_FOLDER = workbench_resources.ROOT / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def read_spec(source: str | Path) -> PipelineSpec:
    path = _FOLDER / f"{source}.toml" if source in preset_names() else Path(source).expanduser()
    if not path.is_file():
        raise WorkbenchError(
            f"{source} is neither a pipeline file nor a preset ({', '.join(preset_names())})"
        )
    with naming(path):
        parse = json.loads if path.suffix.lower() == ".json" else tomllib.loads
        try:
            return PipelineSpec.checked(
                {"name": path.stem, **parse(text_of(path.read_bytes()))}, "pipeline"
            )
        except (json.JSONDecodeError, tomllib.TOMLDecodeError, TypeError) as error:
            raise WorkbenchError(f"not a pipeline file ({error})") from None


def write_spec(spec: PipelineSpec, path: Path) -> None:
    with naming(path), replacing(path) as stream:
        stream.write(json.dumps(spec.plain(), indent=2).encode())
