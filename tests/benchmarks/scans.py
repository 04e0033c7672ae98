"""Reading scans: how right, how fast beside RapidOCR, and how time and memory grow with the pages.

Run it `--with rapidocr`, and with WORKBENCH_PUBLIC_DATA set.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import workbench as wb
from scripts.compose_pages import compose
from tests.benchmarks.timing import fastest
from workbench.io.pages.coco import open_coco

READ = (sys.executable, "-m", "workbench", "read")


def run(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, check=True, text=True).stdout


def digits(text):
    return re.sub("[^0-9]", "", text)


def peak_megabytes(*words):
    """Through a small go-between, since a child's peak starts at its parent's size."""
    go_between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run(sys.executable, "-c", go_between, *words)) / 1000


def made_up_pages(folder):
    mnist = wb.load_dataset("mnist")
    page = compose(mnist, ("squared", "shadow", "desk"), seed=11, rows=10, columns=16)[0]
    photo = folder / "photo.jpg"
    Image.fromarray(page).resize((4032, 3024)).save(photo)
    glyphs = wb.read_page(photo).glyphs
    print(
        f"a 12-megapixel photo of {len(glyphs)} glyphs: {fastest(partial(wb.read_page, photo)):.2f} s"
    )
    Image.fromarray(255 - mnist.samples[60000]).resize((200, 200)).save(folder / "one.png")
    seconds = fastest(partial(run, *READ, folder / "one.png"), 3)
    print(f"a warm `workbench read` of one glyph: {seconds:.2f} s")
    sheet = Image.fromarray(compose(mnist, ("ruled",), seed=12, rows=10, columns=8)[0])
    for pages in (20, 200):
        more = [sheet] * (pages - 1)
        sheet.save(folder / "pages.pdf", save_all=True, append_images=more, resolution=200)
        started = time.perf_counter()
        peak = peak_megabytes(*READ, folder / "pages.pdf")
        print(f"a PDF of {pages} pages: {time.perf_counter() - started:.1f} s, {peak:.0f} MB")


def amounts_in(folder):
    """The true amount of each picture."""
    pages = open_coco(folder / "annotations.json").pages
    from_the_left = partial(sorted, key=lambda true: true.box[0] + true.box[2] / 2)
    return {folder / p.file: "".join(true.label for true in from_the_left(p.boxes)) for p in pages}


def score_amounts(name, truth, *options):
    pages = json.loads(run(*READ, *truth, "--json", *options))
    right = np.array(
        [digits("".join(p["lines"])) == amount for p, amount in zip(pages, truth.values())]
    )
    sure = [
        digits(word["text"]) == amount
        for page, amount in zip(pages, truth.values())
        for word in page["words"]
        if word["confidence"] >= 0.8 and digits(word["text"])
    ]
    print(
        f"{name}: {right.mean():.1%} of {len(right)} amounts; {len(sure)} words are sure, "
        f"and {np.mean(sure):.1%} of those are the whole amount"
    )


def by_own_references(folder, amounts, scratch):
    """Half of the amounts are read by the boxes of some of the others."""
    boxes = wb.load_dataset(folder)
    files = list(amounts)
    tested = {file: amounts[file] for file in files[270:]}
    score_amounts("its second half", tested)
    for count in (50, 270):
        own = scratch / f"{count}.npz"
        wb.save_dataset(
            boxes.take(np.isin(boxes.groups, [file.name for file in files[:count]])), own
        )
        score_amounts(f"  by {count} of the first", tested, "--train", own)
        score_amounts("  by those and `digits`", tested, "--train", "digits", "--train", own)


def beside_rapidocr(scans, amounts):
    from rapidocr import RapidOCR

    peer = RapidOCR(params={"Global.log_level": "error"})
    pages = [path for path in (scans / "pages").iterdir() if path.suffix != ".json"]
    for name, files, whole in (("amounts", list(amounts), False), ("pages", pages, True)):
        read = partial(peer, use_det=whole, use_cls=whole)
        read(files[0])
        started = time.perf_counter()
        texts = [read(file).txts for file in files]
        theirs = time.perf_counter() - started
        ours = fastest(partial(run, *READ, *files), 6)
        print(f"{len(files)} {name}: {ours:.2f} s; RapidOCR {theirs:.2f} s, {theirs / ours:.1f}x")
        if not whole:
            right = [
                digits("".join(text)) == amount for text, amount in zip(texts, amounts.values())
            ]
            print(f"RapidOCR reads {np.mean(right):.1%} of them")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made_up_pages(Path(scratch))
    scans = Path(os.environ["WORKBENCH_PUBLIC_DATA"]) / "scans"
    train = amounts_in(scans / "cheques/train")
    score_amounts("cheques/train", train)
    with tempfile.TemporaryDirectory() as scratch:
        by_own_references(scans / "cheques/train", train, Path(scratch))
    unseen = amounts_in(scans / "cheques/test")
    score_amounts("cheques/test", unseen)
    score_amounts("  by cheques/train", unseen, "--train", scans / "cheques/train")
    beside_rapidocr(scans, train)
