"""Which of the things that hold samples in a source make up one data set."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Ambiguous, Choice, Layout
from workbench.core.wording import listed
from workbench.io.datasets.bulk.holders import SUFFIXES, Holder, seems_to_hold_samples
from workbench.io.datasets.naming import (
    PARTS,
    TRAIN,
    base_name,
    family_of,
    says_samples,
    stem_of,
)


def chosen_holders(candidates: list[Holder], layout: Layout) -> tuple[list[Holder], str]:
    """The holders of one set, part by part; and what selects them, if there are others."""
    if layout.samples:
        candidates = _selected(candidates, layout.samples)
    candidates = _in_one_format(candidates)
    if len(candidates) > 1:
        candidates = list(filter(seems_to_hold_samples, candidates)) or candidates
    candidates = _without_extras(_best_named(candidates))
    candidates.sort(key=lambda holder: (*PARTS, "").index(holder.part))
    parts = [holder.part for holder in candidates]
    if len(parts) == 1 or (all(parts) and len(set(parts)) == len(parts)):
        return candidates, ""
    families: dict[str, list[Holder]] = {}
    for holder in candidates:
        families.setdefault(family_of(holder.name), []).append(holder)
    main = _main_family(list(families))
    if main:
        return families[main], main if len(families) > 1 else ""
    choices = [
        Choice(listed([holder.name for holder in family], 3), {"samples": name})
        for name, family in families.items()
    ]
    raise Ambiguous("it holds several data sets", _with_a_class_each(choices, candidates))


def _with_a_class_each(choices: list[Choice], holders: Sequence[Holder]) -> list[Choice]:
    """Files of one format in one folder may be the classes, as Quick, Draw!'s are."""
    places = {(holder.name.rpartition("/")[0], holder.entry.suffix) for holder in holders}
    if len(places) > 1 or any(holder.part or holder.member for holder in holders):
        return choices
    suffix = base_name(holders[0].name).removeprefix(stem_of(base_name(holders[0].name)))
    names = listed([stem_of(base_name(holder.name)) for holder in holders], 3)
    each = Choice(
        f"{len(holders):,} classes, a file each: {names}", {"pattern": f"**/{{label}}{suffix}"}
    )
    return [each, *choices] if len(holders) > 2 else [*choices, each]


def _selected(holders: list[Holder], wanted: str) -> list[Holder]:
    pattern = wanted.replace("[", "[[]")
    forms = (pattern, f"*/{pattern}", f"{pattern}/*", f"*/{pattern}/*")
    matching = [h for h in holders if any(fnmatchcase(h.name, form) for form in forms)]
    if not (matching or all(_has_the_column(holder, wanted) for holder in holders)):
        names = listed([holder.name for holder in holders])
        raise WorkbenchError(f"nothing is called {wanted!r}; it has {names}")
    return matching or holders


def _has_the_column(holder: Holder, name: str) -> bool:
    return holder.is_table and name in holder.table().names


def _in_one_format(holders: list[Holder]) -> list[Holder]:
    """Of X.ts and X.tsv, or of a file and its gzipped copy, one is enough."""

    def rank(holder: Holder) -> int:
        suffix = holder.entry.suffix
        return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)

    best: dict[tuple[str, str, str], Holder] = {}
    for holder in sorted(holders, key=rank):
        best.setdefault((stem_of(holder.entry.name), holder.member, holder.part), holder)
    kept = set(best.values())
    return [holder for holder in holders if holder in kept]


def _best_named(holders: list[Holder]) -> list[Holder]:
    """In one file, `images` are the samples sooner than `boxes` are."""
    named = {holder for holder in holders if holder.member and says_samples(base_name(holder.name))}
    places = {(holder.entry, holder.part) for holder in named}
    return [h for h in holders if h in named or (h.entry, h.part) not in places]


def _without_extras(holders: list[Holder]) -> list[Holder]:
    """Those that lie beside a split set. A file that has its own split says nothing of others."""
    parts = {holder.part for holder in holders} - {""}
    if TRAIN not in parts or len(parts) < 2:
        return holders
    files = {holder.entry for holder in holders if holder.part}
    return [h for h in holders if h.part or (len(files) == 1 and h.entry not in files)]


def _main_family(families: list[str]) -> str | None:
    """The UCR archive puts X_eq_TRAIN and XDimension1_TRAIN beside X_TRAIN."""
    if len(families) == 1:
        return families[0]
    for family in families:
        name, mark, _ = family.partition("_*.")
        is_of_the_archive = mark and family.endswith((".ts", ".tsv", ".arff", ".txt"))
        others = [other for other in families if other != family]
        if is_of_the_archive and all(other.startswith(name) for other in others):
            return family
    return None
