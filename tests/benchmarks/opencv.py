"""Why OpenCV is a dependency: the steps that run for each sample of a set, beside other libraries."""

import io

import cv2
import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt
from skimage.measure import perimeter
from skimage.morphology import convex_hull_image
from skimage.transform import resize

from tests.benchmarks.timing import fastest
from tests.helpers import drawn
from workbench.algorithms.ink import resized
from workbench.algorithms.normalise import stroke_width
from workbench.io.pictures.decoding import decoded, to_png

if __name__ == "__main__":
    ink = drawn("3", 80, 8, (8, 8), 96)
    mask = ink > 0
    png = to_png(resized(ink, 28, 28))
    steps = {
        "decoding a small PNG, against Pillow": (
            lambda: decoded(png),
            lambda: np.asarray(Image.open(io.BytesIO(png))),
        ),
        "shrinking, against scikit-image": (
            lambda: resized(ink, 20, 20),
            lambda: resize(ink, (20, 20)),
        ),
        "the stroke's width, against scikit-image": (
            lambda: stroke_width(mask),
            lambda: perimeter(mask),
        ),
        "the convex hull, against scikit-image": (
            lambda: cv2.convexHull(cv2.findNonZero(ink)),
            lambda: convex_hull_image(mask),
        ),
        "the distance transform, against SciPy": (
            lambda: cv2.distanceTransform(255 - ink, cv2.DIST_L2, 5),
            lambda: distance_transform_edt(~mask),
        ),
    }
    for name, (ours, theirs) in steps.items():
        seconds = fastest(ours)
        print(f"{name}: {1e6 * seconds:.0f} µs, {fastest(theirs) / seconds:.1f}x")
