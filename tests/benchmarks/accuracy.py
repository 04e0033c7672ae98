"""The accuracies that `workbench reproduce` does not give, and what a shortlist costs."""

import os
from pathlib import Path

import workbench as wb


def main():
    mnist = wb.load_dataset("mnist")
    for preset, lengths in (
        ("contour-dtw", (64, 256, None)),
        ("elastic", (32, 64, 512)),
        ("tangent", (32, 128, 512)),
    ):
        wb.evaluate(mnist, preset, limit=1)
        for length in lengths:
            result = wb.evaluate(
                mnist, preset, settings={"classifier.shortlist": length}, groups="none"
            )
            print(
                f"{preset}, shortlist {length}: {result.accuracy:.2%} in {result.seconds:.1f} s",
                flush=True,
            )
    print("lda", wb.evaluate(mnist, "lda"))
    print("topology", wb.evaluate(mnist, "topology"))
    public = os.environ.get("WORKBENCH_PUBLIC_DATA")
    if not public:
        print("Skipped USPS and Khmer: WORKBENCH_PUBLIC_DATA does not name their folder")
    for data in ["printed", *(Path(public) / name for name in ("usps", "khmer/dataset") if public)]:
        for preset in ("contour-dtw", "elastic", "knn", "lda"):
            print(preset, wb.evaluate(data, preset), flush=True)


if __name__ == "__main__":
    main()
