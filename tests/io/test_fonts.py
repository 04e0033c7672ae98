import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont

import workbench as wb
from workbench.io.datasets.fonts import FontOptions, read_fonts


def write_font(path, family, family_class):
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    pen.lineTo((400, 700))
    pen.lineTo((700, 0))
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "A"])
    builder.setupCharacterMap({ord("A"): "A"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "A": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (800, 0), "A": (800, 100)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2(sFamilyClass=family_class << 8)
    builder.save(path)


def test_a_folder_of_fonts(tmp_path):
    write_font(tmp_path / "a.ttf", "Peak", 8)
    write_font(tmp_path / "b.TTF", "Summit", 10)
    (tmp_path / "c.otf").write_text("broken")
    data = read_fonts([tmp_path], FontOptions(characters="A៣", sizes="40, 80"))
    assert (data.classes, data.groups.tolist()) == (("A",), ["Peak", "Peak", "Summit", "Summit"])
    assert len(data.samples[1]) > 1.5 * len(data.samples[0])
    assert "2/8" in data.notes[0]
    assert data.notes[1] == "a.ttf has no glyph for ៣"
    assert data.notes[-1].startswith("Skipped c.otf")
    with pytest.raises(wb.WorkbenchError, match="Sizes"):
        read_fonts([tmp_path], FontOptions(sizes="big"))


def test_printed_keeps_its_families_apart():
    printed = wb.load_dataset("printed")
    references, unseen = (set(printed.groups[part]) for part in (~printed.test, printed.test))
    assert (len(references), len(unseen), references & unseen) == (13, 45, set())


def test_each_face_of_a_collection_is_rendered(tmp_path):
    collection = TTCollection()
    for family in ("Peak", "Summit"):
        write_font(tmp_path / f"{family}.ttf", family, 8)
        collection.fonts.append(TTFont(tmp_path / f"{family}.ttf"))
    collection.save(tmp_path / "both.ttc")
    data = read_fonts([tmp_path / "both.ttc"], FontOptions(characters="A"))
    assert data.groups.tolist() == ["Peak", "Summit"]
