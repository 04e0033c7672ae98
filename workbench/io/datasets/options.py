"""What a user can say about a data file when it cannot be told from the file itself."""

from typing import Any, Literal

from workbench.core.parameters import Parameters, parameter
from workbench.kinds import KINDS

KindChoice: Any = Literal["auto", *KINDS]


class ReadOptions(Parameters):
    kind: KindChoice = parameter(
        "auto", "What a row of numbers is; auto takes a square count for a picture."
    )
    label_column: str = parameter(
        "auto", "Where a table has its labels: auto, first, last, none, or a column's name."
    )
    transpose: bool = parameter(False, "Swap rows and columns, as EMNIST needs.")
