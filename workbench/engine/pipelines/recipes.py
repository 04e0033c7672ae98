"""Text that repeats a run, for a shell or for Python."""

import shlex

from workbench.core.errors import WorkbenchError
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.pipelines.stages import departures


def _settings(spec: PipelineSpec | None) -> tuple[str, dict[str, object]]:
    if spec is None:
        raise WorkbenchError("These predictions were made elsewhere, so no command repeats them")
    preset, settings = departures(spec)
    if not all(
        value is None or isinstance(value, str | int | float) for value in settings.values()
    ):
        raise WorkbenchError("This pipeline holds a Python object, which text cannot repeat")
    return preset, settings


def as_command(source: str, spec: PipelineSpec | None, protocol: Protocol) -> str:
    preset, settings = _settings(spec)
    words = ["workbench", "evaluate", source, "--pipeline", preset]
    for key, value in settings.items():
        words += [
            "--set",
            f"{key}={str(value).lower() if value is None or isinstance(value, bool) else value}",
        ]
    for name, value in protocol.model_dump(exclude_defaults=True).items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)


def as_python(source: str, spec: PipelineSpec | None, protocol: Protocol) -> str:
    preset, settings = _settings(spec)
    options = "".join(
        f", {name}={value!r}" for name, value in protocol.model_dump(exclude_defaults=True).items()
    )
    return (
        "import workbench as wb\n\n"
        f"pipeline = wb.load_pipeline({preset!r}{f', {settings!r}' if settings else ''})\n"
        f"result = wb.evaluate({source!r}, pipeline{options})\n"
        "print(result)\n"
    )
