import struct
import subprocess
import sys
import zipfile
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

import workbench as wb
from tests.helpers import drawn
from workbench.io.pictures.decoding import read_pages, read_picture

INK = drawn("4")
PAPER = Image.fromarray(255 - INK)


def shuffled_palette():
    image = Image.fromarray(np.where(INK > 0, 3, 200).astype(np.uint8)).convert("P")
    image.putpalette([128] * 9 + [0] * 3 + [255] * 756)
    return image


def turned_with_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return PAPER.transpose(Image.Transpose.ROTATE_90), {"exif": exif}


CASES = {
    "alpha.png": Image.fromarray(np.dstack([0 * INK] * 3 + [INK])),
    "white on clear.png": Image.fromarray(np.dstack([0 * INK + 255] * 3 + [INK])),
    "16 bit.png": Image.fromarray(np.where(INK > 0, 5000, 60000).astype(np.uint16)),
    "float.tif": Image.fromarray(1 - INK / np.float32(255)),
    "1 bit.bmp": PAPER.convert("1"),
    "palette.png": shuffled_palette(),
    "cmyk.jpg": PAPER.convert("CMYK"),
    "exif.jpg": turned_with_exif(),
    "exif.tif": turned_with_exif(),
    "៤ four.WEBP": PAPER,
    "plain.pgm": PAPER,
    "really a png.jpg": (PAPER, {"format": "PNG"}),
}


@pytest.mark.parametrize("name", CASES)
def test_every_form_reads_as_the_clean_file(tmp_path, name):
    image, options = CASES[name] if isinstance(CASES[name], tuple) else (CASES[name], {})
    image.save(tmp_path / name, **options)
    (glyph,) = wb.read_page(tmp_path / name).glyphs
    assert glyph.text == "4"
    assert glyph.box == pytest.approx(cv2.boundingRect(INK), abs=3)


@pytest.mark.parametrize("suffix", ["tif", "pdf"])
def test_three_pages(tmp_path, suffix):
    first, *others = (Image.fromarray(255 - drawn(label)) for label in "307")
    first.save(path := tmp_path / f"three.{suffix}", save_all=True, append_images=others)
    assert [page.lines for page in wb.page_reader().read_file(path)] == [["3"], ["0"], ["7"]]
    assert wb.read_page(path, page=3).lines == ["7"]


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "pdf"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_file_names_itself_and_the_cause(tmp_path, suffix, kept):
    PAPER.save(path := tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(wb.WorkbenchError, match=r"cut\..*(empty|damaged)"):
        read_picture(path)


def png_claiming(side):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(bytes(999)))
    )


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
@pytest.mark.slow
def test_past_a_limit_comes_a_refusal_and_an_a3_page_opens_under_a_memory_cap(tmp_path):
    (tmp_path / "huge.png").write_bytes(png_claiming(100_000))
    (tmp_path / "large.png").write_bytes(png_claiming(13_000))
    Image.new("1", (1, 1)).save(
        tmp_path / "long.tif", save_all=True, append_images=[Image.new("1", (1, 1))] * 2000
    )
    (tmp_path / "long.ts").write_text("@data\n" + "1," * 100_000 + "1:a\n")
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.csv", "1,2")
        archive.filelist[0].file_size = 1 << 40
    a3 = Image.new("L", (7016, 9921), 255)
    a3.paste(PAPER, (3000, 4000))
    a3.save(tmp_path / "a3.png")
    code = """
import resource, workbench as wb
wb.page_reader()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (1500 << 20),) * 2)
for name in ("huge.png", "large.png", "long.tif", "long.ts", "bomb.zip"):
    try:
        (wb.load_dataset if name.endswith(("ts", "zip")) else wb.read_page)(name)
    except wb.WorkbenchError as error:
        print("past the limit" in str(error))
print(wb.read_page("a3.png").lines)
"""
    assert subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    ).split() == ["True"] * 5 + ["['4']"]


def test_public_formats_look_as_they_should(public):
    upright, *turned = (
        read_picture(path) for path in sorted((public / "formats/exif").glob("*.jpg"))
    )
    assert all(
        np.abs(upright.astype(int) - other).mean() < 8 for other in turned
    )  # each bears its number
    assert [
        len(list(read_pages(public / "formats/tiff" / name)))
        for name in ("G4.TIF", "G4S.TIF", "multipage.tif")
    ] == [1, 1, 4]
    for path in (public / "formats/pngsuite").glob("*.png"):
        ours, theirs = read_picture(path), cv2.imread(str(path))[..., ::-1]
        with Image.open(path) as image:
            solid = np.asarray(image.convert("RGBA"))[..., 3] == 255
        if path.name != "tbwn0g16.png" and solid.any():  # whose clear pixels Pillow cannot tell
            assert np.abs(np.atleast_3d(ours).astype(int) - theirs)[solid].max() <= 2, path.name


def test_an_uncompressed_grey_tiff_is_turned_upright(tmp_path):
    upright = 255 - drawn("7")[:, :170]
    Image.fromarray(np.rot90(upright)).save(tmp_path / "a.tif", tiffinfo={274: 6})
    assert np.array_equal(read_picture(tmp_path / "a.tif"), upright)


def test_a_pdf_after_a_byte_order_mark(tmp_path):
    Image.fromarray(255 - drawn("7")).save(tmp_path / "a.pdf")
    (tmp_path / "b.pdf").write_bytes(b"\xef\xbb\xbf" + (tmp_path / "a.pdf").read_bytes())
    assert np.array_equal(read_picture(tmp_path / "b.pdf"), read_picture(tmp_path / "a.pdf"))


def test_what_was_typed_into_a_forms_field_is_read(tmp_path):
    objects = [
        "/Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]/NeedAppearances true>>",
        "/Type/Pages/Count 1/Kids[3 0 R]",
        "/Type/Page/Parent 2 0 R/MediaBox[0 0 240 80]/Annots[4 0 R]",
        "/Subtype/Widget/FT/Tx/T(code)/V(3 5 7)/F 4/DA(/Helv 28 Tf 0 g)/Rect[30 15 210 65]",
    ]
    body = "".join(f"{k} 0 obj <<{text}>> endobj\n" for k, text in enumerate(objects, 1))
    (tmp_path / "a.pdf").write_text(f"%PDF-1.7\n{body}trailer <</Root 1 0 R>>\n%%EOF")
    assert "".join(wb.read_page(tmp_path / "a.pdf").lines).replace(" ", "") == "357"
