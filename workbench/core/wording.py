"""Counts and lists in messages."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 row" and "1,200 rows"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few, and how many more there are."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
