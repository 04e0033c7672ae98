"""From evidence to pages, by the evidence's type and never by a plugin's name."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import singledispatch

from workbench.core.evidence import (
    Alignment,
    Barcode,
    Contributions,
    Deformation,
    Evidence,
    Occlusion,
    PictureWall,
    PixelDifference,
    Projection,
    Table,
    Votes,
)
from workbench.engine.explaining.explanation import Explanation
from workbench.figures.alignment import alignment_page
from workbench.figures.deformation import deformation_page
from workbench.figures.linear import contributions_page, occlusion_page, projection_page
from workbench.figures.model import Figure, FigurePage, ViewOptions, cell_text
from workbench.figures.pixels import difference_page, steps_page, wall_page
from workbench.figures.rivals import rivals_page
from workbench.figures.sheets import choosable_samples
from workbench.figures.topology import barcode_page

ILLUSTRATION = "For illustration: this did not decide the reading."
_MOST_VOTERS = 60  # that are drawn


@singledispatch
def page_of(evidence: Evidence, options: ViewOptions) -> FigurePage:
    return FigurePage(type(evidence).__name__, [], "There is no view for this type of evidence.")


@page_of.register
def _table_page(evidence: Table, options: ViewOptions) -> FigurePage:
    return FigurePage("Table", [[evidence]])


@page_of.register
def _votes_page(evidence: Votes, options: ViewOptions) -> FigurePage:
    captions = [f"{label}: {cell_text(cost)}" for _, label, cost in evidence.rows[:_MOST_VOTERS]]
    shown = (evidence.thumbnails[:_MOST_VOTERS], captions, evidence.samples[:_MOST_VOTERS])
    across = max(1, min(len(captions), math.ceil(math.sqrt(5 * len(captions)))))
    table = Table(evidence.columns, evidence.rows, evidence.caption, evidence.marked)
    voters = choosable_samples("The voters, each with its class and its cost", *shown, across)
    return FigurePage("Votes", [[voters], [table]])


page_of.register(Alignment, alignment_page)
page_of.register(PixelDifference, difference_page)
page_of.register(PictureWall, wall_page)
page_of.register(Contributions, contributions_page)
page_of.register(Occlusion, occlusion_page)
page_of.register(Projection, projection_page)
page_of.register(Deformation, deformation_page)
page_of.register(Barcode, barcode_page)


def evidence_pages(found: Iterable[Evidence], options: ViewOptions) -> list[FigurePage]:
    """Evidence of one title shares a page."""
    pages: dict[str, FigurePage] = {}
    for evidence in found:
        page = page_of(evidence, options)
        note = f"{page.note} {ILLUSTRATION}".strip() if evidence.illustrates else page.note
        page = replace(page, title=evidence.title or page.title, note=note)
        if page.title in pages:
            pages[page.title].rows += page.rows
        else:
            pages[page.title] = page
    for page in pages.values():
        if [len(row) for row in page.rows] == [4]:  # two by two fills a pane
            page.rows = [page.rows[0][:2], page.rows[0][2:]]
    return list(pages.values())


def captioned(page: FigurePage, query: str, reference: str) -> FigurePage:
    """A page that gives a distance also says what that is between."""
    return (
        replace(page, caption=f"{query} against {reference}: {page.caption}")
        if page.caption
        else page
    )


def explanation_pages(explanation: Explanation, options: ViewOptions) -> list[FigurePage]:
    """An error opens on its two classes side by side."""
    other = explanation.reference.title if explanation.reference else "the template"
    pages = [
        captioned(page, explanation.subject.title, other)
        for page in evidence_pages(explanation.evidence, options)
    ]
    if both := rivals_page(explanation.sides, options):
        pages.insert(0 if explanation.sides[1].role == "true" else 1, both)
    return [*pages, steps_page(explanation.steps)] if explanation.steps else pages


def contrast_page(explanations: Sequence[Explanation], options: ViewOptions) -> FigurePage:
    """A row of each run's leading evidence for one sample."""
    rows = []
    verdicts = []
    for side, explanation in zip("AB", explanations):
        page = page_of(explanation.evidence[0], options)
        row = page.rows[0] + [panel for line in page.rows[1:2] for panel in line[-1:]]
        # The two runs number their points differently, so no cursor can link them.
        row = [
            replace(panel, marks=None, hover=None, drag=None, tip=None)
            if isinstance(panel, Figure)
            else panel
            for panel in row
        ]
        rows.append(
            [
                replace(row[0], title=f"{side} read {explanation.predicted}: {row[0].title}"),
                *row[1:],
            ]
        )
        nearest = f", nearest {explanation.reference.title}" if explanation.reference else ""
        verdicts.append(
            f"{side} read {explanation.predicted or 'nothing'} "
            f"(margin {explanation.decision.margin[0]:.2f}{nearest})"
        )
    return FigurePage("A and B", rows, readout=lambda _: "; ".join(verdicts))
