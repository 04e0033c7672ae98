"""Typed parameters: one declaration gives the form, the `--set` option and the validation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from workbench.core.errors import WorkbenchError


def parameter(default: Any, doc: str, low: float | None = None, high: float | None = None) -> Any:
    """Declare a parameter with its one-sentence help and, for a number, its inclusive range."""
    return Field(default, description=doc, ge=low, le=high)


@dataclass(frozen=True)
class ParameterInfo:
    """One declared parameter, as forms and listings need it."""

    name: str
    kind: str  # boolean, integer, number or string
    default: Any
    doc: str
    low: float | None
    high: float | None
    choices: tuple[str, ...]
    optional: bool  # it may be None


class Parameters(BaseModel):
    """An immutable set of validated values. Subclasses declare each field with `parameter`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _read_none(cls, value: Any, info: Any) -> Any:
        """TOML and the command line have no null, so an optional parameter takes "none"."""
        annotation = cls.model_fields[info.field_name].annotation
        is_optional = type(None) in getattr(annotation, "__args__", ())
        says_none = isinstance(value, str) and value.lower() == "none"
        return None if is_optional and says_none else value

    @classmethod
    def checked(cls, values: Mapping[str, Any], stage: str) -> Self:
        """Validate `values`. The first bad one raises a `WorkbenchError` that names `stage.name`."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join([stage, *map(str, first["loc"][:1])])
            if first["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields) or "none"
                raise WorkbenchError(f"There is no parameter {name}; it has: {known}") from None
            raise WorkbenchError(f"{name} = {first['input']!r}: {first['msg']}") from None

    @classmethod
    def choices_of(cls, name: str) -> tuple[str, ...]:
        """For a text whose choices are not fixed, because plugins can add to them."""
        return ()

    def idle(self) -> set[str]:
        """The parameters that have no effect, given the others. Forms hide them."""
        return set()

    @classmethod
    @cache
    def declared(cls) -> list[ParameterInfo]:
        """The parameters of this class, in the order of their declaration."""
        found = []
        for name, schema in cls.model_json_schema().get("properties", {}).items():
            options = schema.get("anyOf", [schema])
            main = options[0]
            found.append(
                ParameterInfo(
                    name=name,
                    kind=main.get("type", "string"),
                    default=schema.get("default"),
                    doc=schema.get("description", ""),
                    low=main.get("minimum"),
                    high=main.get("maximum"),
                    choices=tuple(main.get("enum", ())),
                    optional=any(option.get("type") == "null" for option in options),
                )
            )
        return found
