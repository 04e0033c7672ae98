"""Sizes past which input is refused before any memory is spent on it."""

from workbench.core.errors import WorkbenchError

PIXELS = 150_000_000  # A3 at 600 dpi is 70 million
MARKS = 100_000  # glyphs on one page
PAGES = 2_000
UNPACKED_BYTES = 4 << 30  # of an archive or a project
TABLE_BYTES = 1_500_000_000  # of one table or IDX file; EMNIST's largest CSV has 1.3 GB
SHEET_CELLS = 100_000_000  # of one sheet of a workbook
SERIES_LENGTH = 100_000
SIGNAL_LENGTH = 20_000_000  # of one that is only searched
PATTERN_LENGTH = 5_000
EXPECTED_CELLS = 4_000_000  # of a soft alignment that the window draws
LINKED_SERIES = 20_000
MATRIX_CELLS = 500_000_000
ARCHIVE_FILES = 1_000_000
RIPS_EDGES = 5_000_000
CLASSES = 5_000


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise WorkbenchError(f"{amount:,} {what} is past the limit of {limit:,}")
