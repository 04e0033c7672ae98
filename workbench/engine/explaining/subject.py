"""The glyph that is being looked at."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.dataset import ABSENT, Dataset, SampleKind
from workbench.core.page import Box


@dataclass(frozen=True, eq=False)
class Subject:
    """A glyph to explain or to compare with: a sample of the data set, a drawing or a box."""

    sample: np.ndarray
    title: str
    label: str = ""
    kind: SampleKind = "image"
    id: int | None = None  # if it is in the data set
    as_tested: bool = False  # read by the model that an evaluation tests it with
    box: tuple[str, Box] | None = None  # the page's key and the box, if it is on a page
    overruled: str = ""  # what its page shows instead of the pipeline's answer: a sign, or "?"

    @classmethod
    def of(cls, dataset: Dataset, position: int) -> Subject:
        """One of the set's samples."""
        return cls(
            sample=dataset.store[position],
            title=f"#{position}",
            label=dataset.label(position),
            kind=dataset.kind,
            id=int(dataset.ids[position]),
            as_tested=True,
        )

    def position_in(self, dataset: Dataset) -> int:
        """Where it is in the set, or -1."""
        return ABSENT if self.id is None else int(dataset.positions_of([self.id])[0])

    def following(self, dataset: Dataset) -> Subject | None:
        """As it is after an edit of the set; None for a sample that is gone."""
        if self.id is None:
            return self
        position = self.position_in(dataset)
        if position != ABSENT:
            return replace(self, label=dataset.label(position))
        return None if self.as_tested else replace(self, id=None, label="")
