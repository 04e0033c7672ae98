"""Text that repeats a run, for a shell or for Python."""

from workbench.core.errors import WorkbenchError
from workbench.core.fingerprints import is_plain
from workbench.core.layout import Layout
from workbench.core.shell import option_words, shell_line
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.pipelines.stages import departures


def _settings(spec: PipelineSpec | None) -> tuple[str, dict[str, object]]:
    if spec is None:
        raise WorkbenchError("These predictions were made elsewhere, so no command repeats them")
    preset, settings = departures(spec)
    if not is_plain(settings):
        raise WorkbenchError("This pipeline holds a Python object, which text cannot repeat")
    return preset, settings


def as_command(source: str, layout: Layout, spec: PipelineSpec | None, protocol: Protocol) -> str:
    """A `workbench evaluate` command for the data at `source`."""
    preset, settings = _settings(spec)
    words = ["workbench", "evaluate", source, *option_words(layout.keywords), "--pipeline", preset]
    for key, value in settings.items():
        is_keyword = value is None or isinstance(value, bool)
        text = str(value).lower() if is_keyword else str(value)
        words += ["--set", f"{key}={text}"]
    words += option_words(protocol.model_dump(exclude_defaults=True))
    return shell_line(words)


def as_python(source: str, layout: Layout, spec: PipelineSpec | None, protocol: Protocol) -> str:
    """A program that calls `wb.evaluate` on the data at `source`."""
    preset, settings = _settings(spec)
    changes = f", {settings!r}" if settings else ""
    chosen = layout.keywords | protocol.model_dump(exclude_defaults=True)
    options = "".join(f", {name}={value!r}" for name, value in chosen.items())
    return (
        "import workbench as wb\n\n"
        f"pipeline = wb.load_pipeline({preset!r}{changes})\n"
        f"result = wb.evaluate({source!r}, pipeline{options})\n"
        "print(result)\n"
    )
