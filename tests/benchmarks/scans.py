"""Reading scans, beside Tesseract, and how the time grows with the pages."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
from PIL import Image

import workbench as wb
from scripts.compose_pages import compose
from tests.benchmarks.timing import fastest


def command(*words):
    return partial(subprocess.run, [str(word) for word in words], capture_output=True, check=True)


def main(folder):
    mnist, read = wb.load_dataset("mnist"), (sys.executable, "-m", "workbench", "read")
    page = compose(mnist, ("squared", "shadow", "desk"), seed=11, rows=10, columns=16)[0]
    cv2.imwrite(str(photo := folder / "photo.jpg"), cv2.resize(page, (4032, 3024)))
    glyphs, seconds = wb.read_page(photo).glyphs, fastest(partial(wb.read_page, photo))
    print(f"a 12-megapixel photo of {len(glyphs)} glyphs: {seconds:.2f} s")
    Image.fromarray(255 - mnist.samples[60000]).resize((200, 200)).save(folder / "one.png")
    print(
        f"a warm `workbench read` of one glyph: {fastest(command(*read, folder / 'one.png'), 4):.2f} s"
    )
    sheet = Image.fromarray(compose(mnist, ("ruled",), seed=12, rows=10, columns=8)[0])
    for pages in (5, 50):
        sheet.save(
            folder / "pages.pdf", save_all=True, append_images=[sheet] * (pages - 1), resolution=200
        )
        seconds = fastest(lambda: list(wb.page_reader().read_file(folder / "pages.pdf")))
        print(f"a PDF of {pages} pages: {seconds:.1f} s")
    if not (os.environ.get("WORKBENCH_PUBLIC_DATA") and shutil.which("tesseract")):
        raise SystemExit("Skipped Tesseract: it takes WORKBENCH_PUBLIC_DATA and tesseract-ocr")
    scans = [
        path
        for path in (Path(os.environ["WORKBENCH_PUBLIC_DATA"]) / "scans/pages").iterdir()
        if path.suffix != ".json"
    ]
    (folder / "list.txt").write_text("\n".join(map(str, scans)))
    os.environ["OMP_THREAD_LIMIT"] = "1"  # on few cores, Tesseract is far quicker with one thread
    digits_only = ("--psm", 6, "-c", "tessedit_char_whitelist=0123456789")
    ours, theirs = (
        fastest(job)
        for job in (
            command(*read, *scans),
            command("tesseract", folder / "list.txt", "-", *digits_only),
        )
    )
    print(
        f"all {len(scans)} pages in one command: {ours:.1f} s; Tesseract {theirs:.1f} s, {theirs / ours:.1f}x"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
