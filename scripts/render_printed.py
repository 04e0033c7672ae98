"""Render the bundled set `printed` from the fonts in resources/printed/families.json.

Install the Debian packages named there, then: python scripts/render_printed.py /usr/share
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.io.datasets.fonts import FontOptions, bundled_families, read_fonts
from workbench.io.datasets.packing import write_npz

SEED = 0
REFERENCE_FAMILIES = 13
SIZES = (250, 350, 450)


def main(root: Path) -> None:
    families = bundled_families()
    paths = [next(root.rglob(facts["file"])) for facts in families.values()]
    references = np.random.default_rng(SEED).choice(
        sorted(families), REFERENCE_FAMILIES, replace=False
    )
    for size in SIZES:
        dataset = read_fonts(paths, FontOptions(sizes=str(size)), list(families))
        dataset = replace(dataset, name="printed", test=~np.isin(dataset.groups, references))
        write_npz(dataset, Path(__file__).parents[1] / "resources" / "printed" / f"size-{size}.npz")
        print(f"size {size}: {len(dataset)} glyphs.", *dataset.notes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
