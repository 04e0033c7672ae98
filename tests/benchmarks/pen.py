"""Pendigits trajectories replayed on the drawing pad, and read with MNIST as the references."""

import os
from pathlib import Path

import numpy as np

from tests.driving import draw
from tests.helpers import pen_trajectories
from workbench.engine.api import experiment_of
from workbench.gui.launch import application
from workbench.gui.views.pad import Pad


def main():
    if not os.environ.get("WORKBENCH_PUBLIC_DATA"):
        raise SystemExit("Skipped: WORKBENCH_PUBLIC_DATA does not name the folder of public data")
    application(needs_display=False)
    pad, model = Pad(), experiment_of("mnist").model()
    pad.resize(280, 280)
    pad.show()
    trajectories = list(
        pen_trajectories(Path(os.environ["WORKBENCH_PUBLIC_DATA"]) / "pendigits/pendigits-test")
    )
    for size, pad.pen_width in ((60, 2), (60, 6), (140, 12), (230, 1), (230, 12), (230, 28)):
        pictures = []
        for _, strokes in trajectories:
            pad.clear()
            draw(pad, strokes, size)
            pictures.append(pad.ink())
        predicted = model.read_new(np.array(pictures))[0]["predicted"]
        accuracy = np.mean(predicted == [int(label) for label, _ in trajectories])
        print(f"size {size:3} px, pen {pad.pen_width:2} px: {accuracy:.1%} of {len(pictures):,}")


if __name__ == "__main__":
    main()
