"""Sets with a file for each sample: patterns, labels in names, and tables that name the files."""

import io
import shlex
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

import workbench as wb
from tests.helpers import run_cli
from tests.io.writing import (
    choices_for,
    label_of_each,
    load,
    write_alphabets,
    write_pictures,
    write_rows,
)
from workbench.core import limits
from workbench.engine.api import experiment_of
from workbench.io.datasets.files.patterns import Pattern, pattern_of, pieces_of


@pytest.fixture
def alphabets(tmp_path, sixty):
    write_alphabets(tmp_path / "set" / "background", "character", sixty)
    return shutil.make_archive(tmp_path / "alphabets", "zip", tmp_path / "set")


def test_nested_folders_offer_each_reading_with_its_classes_and_its_option(alphabets):
    done = run_cli("evaluate", alphabets, "--pipeline", "knn")
    assert (done.returncode, done.stdout) == (1, "")
    found = []
    for line in done.stderr.splitlines()[1:]:
        _, pattern, *_ = shlex.split(line)
        data = load(alphabets, pattern=pattern)
        assert f"{len(data.classes)} classes" in line
        found.append((len(data.classes), len(set(data.groups) - {""})))
    assert found == [(6, 5), (6, 0), (4, 2), (2, 4)]


def test_repeated_fields_are_joined_and_other_fields_are_columns(alphabets):
    data = load(alphabets, pattern="{label}/{label}/{code}_{group}.png")
    assert (data.label(0), data.groups[1], data.columns["code"][-1]) == (
        "Greek/character0",
        "01",
        "L3",
    )
    assert load(alphabets, pattern="background/{label}/*/*").classes == ("Greek", "Latin")


def test_files_that_a_pattern_leaves_out_are_counted(alphabets):
    data = wb.load_dataset(alphabets, pattern="Latin/{label}/*")
    assert (len(data), "Passed over 10 files" in data.notes[0]) == (20, True)


@pytest.mark.parametrize(
    ("pattern", "message"), [("{label}/*.jpg", "fits no file; one is Greek/"), ("{/*", "braces")]
)
def test_a_bad_pattern_names_the_cause(alphabets, pattern, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_dataset(alphabets, pattern=pattern)


@pytest.mark.parametrize("path", ["a/b/c_d-e 1.png", "cat12.jpg", "x/no suffix", "w_1_2_3_4.png"])
def test_any_piece_of_a_path_can_be_made_the_label(path):
    pieces = pieces_of(path)
    for place, piece in enumerate(pieces):
        marked = [*pieces[:place], piece._replace(role="label"), *pieces[place + 1 :]]
        pattern = pattern_of(marked)
        assert Pattern(pattern).columns([path])[1]["label"][0] == piece.text
        assert pieces_of(path, pattern) == marked


@pytest.mark.parametrize(
    "form", ["{digit}_{k}.png", "img_{k:03}_{digit}.png", "{word}.{k}.png", "{word}{k}.png"]
)
def test_labels_in_the_file_names(tmp_path, sixty, form):
    words = dict(zip("0123456789", "abcdefghij"))
    labels = [words[text] * 3 if "word" in form else text for text in sixty.texts]
    names = [form.format(digit=label, word=label, k=k) for k, label in enumerate(labels)]
    data = load(write_pictures(tmp_path, names, sixty))
    assert label_of_each(data) == dict(zip(names, labels))


def test_a_short_count_within_each_digit_is_no_label(tmp_path, sixty):
    names = [f"{digit}_{k}.png" for digit in range(10) for k in range(5)]
    assert len(load(write_pictures(tmp_path, names, sixty)).classes) == 10


def test_two_words_that_could_be_the_label_are_offered(tmp_path, sixty):
    names = [f"{writer}_{digit}.png" for writer in ("ann", "bob", "cy") for digit in range(10)]
    texts = [choice.text for choice in choices_for(write_pictures(tmp_path, names, sixty))]
    assert texts == ["3 classes: ann, bob, cy", "10 classes: 0, 1, 2…", "no labels"]
    done = run_cli("predict", tmp_path, "--out", tmp_path / "p.csv", "--pipeline", "template")
    assert done.returncode == 0, done.stderr


def test_numbered_files_have_no_labels(tmp_path, few):
    data = load(write_pictures(tmp_path, [f"PNG/scan_{k}.png" for k in range(12)], few))
    assert (len(data), data.classes) == (12, ())


def test_one_folder_and_a_table_of_labels(tmp_path, few):
    write_pictures(tmp_path, [f"PNG/p{k}.png" for k in range(12)], few)
    rows = [(f"PNG\\p{k}.PNG", label, f"w{k % 2}") for k, label in enumerate(few.texts)]
    write_rows(
        tmp_path / "english.csv",
        [("image", "label", "writer"), ("PNG/gone.png", 1, "w"), *rows[::-1]],
    )
    for source in (tmp_path, tmp_path / "english.csv"):
        data = load(source)
        assert data.texts.tolist() == few.texts.tolist()
        assert data.columns["writer"][:3].tolist() == ["w0", "w1", "w0"]
        assert data.notes[0] == "english.csv has 1 row with no file: PNG/gone.png."
    assert set(load(tmp_path, group_column="writer").groups) == {"w0", "w1"}


def test_one_class_is_never_scored(few):
    data = (few.samples, ["PNG"] * 12)
    for options in ({}, {"predictions": ["PNG"] * 12}):
        with pytest.raises(wb.WorkbenchError, match="only one class, 'PNG'"):
            wb.evaluate(data, **options)


def test_kaggles_folders_with_ids_that_both_parts_have(tmp_path, few):
    names = [f"train/{k}.png" for k in range(8)] + [f"test/{k}.png" for k in range(4)]
    write_pictures(tmp_path, names, few)
    write_rows(tmp_path / "train.csv", [("id", "label"), *enumerate(few.texts[:8])])
    write_rows(tmp_path / "sample_submission.csv", [("id", "label"), *enumerate("0000")])
    data = load(tmp_path)
    assert data.texts.tolist() == [*few.texts[:8], "", "", "", ""]
    assert data.test.sum() == 4


def test_a_table_for_each_part_gives_the_split(tmp_path, few):
    names = [f"{k}.png" for k in range(12)]
    rows = list(zip(names, few.texts))
    write_pictures(tmp_path / "images", names, few)
    write_rows(tmp_path / "train.txt", rows[:9], " ")
    write_rows(tmp_path / "test.txt", rows[9:], " ")
    data = load(tmp_path)
    assert (data.texts.tolist(), data.test.sum()) == (few.texts.tolist(), 3)


def test_a_table_that_contradicts_the_folders_is_a_choice(tmp_path, few):
    names = [f"batch{k // 6}/{k}.png" for k in range(12)]
    write_pictures(tmp_path, names, few)
    write_rows(tmp_path / "truth.csv", [("file", "label"), *zip(names, few.texts)])
    by_table, by_folder = choices_for(tmp_path)
    assert load(tmp_path, **by_table.changes).texts.tolist() == few.texts.tolist()
    assert load(tmp_path, **by_folder.changes).classes == ("batch0", "batch1")


def test_labels_and_columns_from_elsewhere_in_order_or_keyed(tmp_path, few):
    folder = write_pictures(tmp_path / "set", [f"{k}.png" for k in range(12)], few)
    np.save(tmp_path / "y.npy", few.texts)
    rows = [(f"/elsewhere/set/{k}.png", k / 2, k // 4) for k in range(12)]
    more = write_rows(tmp_path / "more.csv", [("path", "slant", "group"), *rows[::-1]])
    data = load(folder, labels=tmp_path / "y.npy", columns=more)
    assert data.texts.tolist() == few.texts.tolist()
    assert (data.columns["slant"][3], data.groups[4]) == (1.5, "1")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [("file", "label"), ("0.png", "a"), ("1.png", "b"), ("0.png", "c")],
            "lines 2 and 4 both name",
        ),
        ([("file", "label"), *((f"x{k}.png", k) for k in range(12))], "are not the samples'"),
        ([("label",), ("a",), ("b",)], "2 rows, but there are 12 samples"),
    ],
)
def test_a_table_that_does_not_fit_names_the_cause(tmp_path, few, rows, message):
    folder = write_pictures(tmp_path / "set", [f"{k}.png" for k in range(12)], few)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_dataset(folder, labels=write_rows(tmp_path / "y.csv", rows))


def png_of(ink):
    stream = io.BytesIO()
    Image.fromarray(255 - ink).save(stream, "PNG")
    return stream.getvalue()


def test_zip_names_with_backslashes_or_unmarked_utf8(tmp_path, few):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for k, folder in enumerate(["AAA", "AAA", "BBB"]):
            archive.writestr(f"set\\{folder}\\{k}.png", png_of(few.samples[k]))
    data = (tmp_path / "a.zip").read_bytes()
    (tmp_path / "a.zip").write_bytes(
        data.replace(b"AAA", "០".encode()).replace(b"BBB", "១".encode())
    )
    assert load(tmp_path / "a.zip").texts.tolist() == ["០", "០", "១"]


@pytest.mark.parametrize("form", ["gztar", "xztar", "tar"])
def test_tar_archives(tmp_path, few, form):
    names = [f"{label}/{k}.png" for k, label in enumerate(few.texts)]
    folder = write_pictures(tmp_path / "set", names, few)
    archive = shutil.make_archive(tmp_path / "a", form, tmp_path, "set")
    assert load(archive).fingerprint == load(folder).fingerprint


@pytest.mark.parametrize("form", ["gztar", "zip"])
def test_an_archive_past_the_limit_is_refused(tmp_path, few, form, monkeypatch):
    write_pictures(tmp_path / "set", ["a/0.png", "b/1.png"], few)
    archive = shutil.make_archive(tmp_path / "a", form, tmp_path, "set")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(wb.WorkbenchError, match="past the limit"):
        wb.load_dataset(archive)


def test_avif_jpeg2000_and_heic_load_and_the_rest_is_counted(tmp_path, few):
    register_heif_opener()
    names = ["a/0.png", "a/1.avif", "b/2.jp2", "b/3.heic"]
    write_pictures(tmp_path, names, few)
    (tmp_path / "b" / "4.psd").write_bytes(b"8BPS\0\1")
    data = load(tmp_path)
    assert data.names.tolist() == names
    assert np.abs(data.samples.astype(int) - few.samples[:4]).mean((1, 2)).max() < 8
    assert data.notes[0] == "Passed over 1 file: b/4.psd."


def test_a_bold_glyph_in_a_set_on_even_paper_keeps_its_ink(tmp_path, few):
    bold = np.full((28, 28), 255, np.uint8)
    bold[:4, :9] = bold[-5:, -9:] = bold[10:16, 10:16] = 0
    data = wb.Dataset.of([*few.samples, bold])
    back = load(write_pictures(tmp_path, [f"{k}.png" for k in range(13)], data))
    assert (back.samples[-1] == bold).all()


def test_a_link_back_up_adds_no_samples(tmp_path, few):
    write_pictures(tmp_path, ["a/0.png", "b/1.png"], few)
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    assert len(load(tmp_path)) == 2


def test_the_public_letters_open_with_no_option(public):
    data = load(public / "letters")
    assert (len(data), len(data.classes)) == (610, 62)
    assert "10 rows with no file: PNG/DIGIT_0_0.png" in data.notes[0]


@pytest.mark.slow
def test_omniglot_opens_with_its_first_choice(public):
    source = public / "omniglot" / "images_background.zip"
    first = choices_for(source)[0]
    assert first.changes == {"pattern": "{label}/{label}/*_{group}.png"}
    data = wb.load_dataset(source, **first.changes)
    assert (len(data), len(data.classes), len(set(data.groups))) == (19_280, 964, 20)
    assert experiment_of(data).split.kind == "grouped"


def test_usps_as_another_program_would_write_it_has_no_blank_digit(public, tmp_path):
    usps = wb.load_dataset(public / "usps" / "zip.test.gz")
    back = wb.load_dataset(write_pictures(tmp_path, [f"{k}.png" for k in range(len(usps))], usps))
    assert np.abs(back.samples.astype(int) - usps.samples).mean((1, 2)).max() < 16


def test_stray_tables_do_not_stop_class_folders(tmp_path, few):
    names = [f"{'ab'[k % 2]}/{k // 2}.png" for k in range(12)]
    write_pictures(tmp_path, names, few)
    (tmp_path / "log.csv").write_text("")
    write_rows(tmp_path / "notes.csv", [["é", "x"]], encoding="cp1252")
    write_rows(
        tmp_path / "out.csv",
        [("ImageId", "Label", "Name"), *((k + 1, "z", n) for k, n in enumerate(names))],
    )
    data = load(tmp_path)
    assert data.classes == ("a", "b")
    assert "Passed over log.csv: the file is empty." in data.notes


def test_a_name_that_both_parts_have_goes_by_its_folder(tmp_path, few):
    names = [f"train/{k}.png" for k in range(8)] + [f"test/{k}.png" for k in range(4)]
    folder = write_pictures(tmp_path / "train_test_data", names, few)
    rows = [("file", "label"), *zip(names, few.texts)]
    assert (
        load(folder, labels=write_rows(tmp_path / "y.csv", rows)).texts.tolist()
        == few.texts.tolist()
    )
    write_rows(folder / "labels.csv", rows)
    archive = shutil.make_archive(tmp_path / "a", "zip", tmp_path, folder.name)
    assert load(archive).texts.tolist() == few.texts.tolist()
    shutil.rmtree(folder / "train")
    write_rows(folder / "labels.csv", rows[:9])
    assert load(folder).classes == ()


def test_a_column_of_numbers_is_matched_to_those_in_the_names_or_counts_the_rows(tmp_path, few):
    folder = write_pictures(tmp_path / "a", [f"img_{3 * k}.png" for k in range(12)], few)
    rows = [(3 * k, label) for k, label in enumerate(few.texts)]
    labels = write_rows(tmp_path / "y.csv", [("number", "label"), *rows[::-1]])
    assert load(folder, labels=labels).texts.tolist() == few.texts.tolist()
    folder = write_pictures(tmp_path / "b", [f"{k}.png" for k in range(12)], few)
    labels = write_rows(tmp_path / "y.csv", [("ImageId", "Label"), *enumerate(few.texts, 1)])
    assert load(folder, labels=labels).texts.tolist() == few.texts.tolist()


def test_labels_in_the_training_names_alone_and_in_json_lines(tmp_path, few):
    names = [f"train/{'cat' if k % 2 else 'dog'}.{k}.png" for k in range(8)]
    data = load(write_pictures(tmp_path / "a", [*names, "test/1.png", "test/2.png"], few))
    assert data.texts.tolist() == ["cat"] * 4 + ["dog"] * 4 + ["", ""]
    write_pictures(tmp_path / "b", [f"{k}.png" for k in range(12)], few)
    lines = [f'{{"file_name": "{k}.png", "label": {label}}}' for k, label in enumerate(few.texts)]
    (tmp_path / "b" / "metadata.jsonl").write_text("\n".join(lines))
    assert load(tmp_path / "b").texts.tolist() == few.texts.tolist()


@pytest.mark.parametrize("form", ["writer{0}/{1}.png", "{2}/{3}.png"])
def test_a_folder_for_each_writer_is_asked_about(tmp_path, sixty, form):
    people = ("ann", "bob", "cy")
    names = [form.format(w, k, people[w], "abcdefgh"[k]) for w in range(3) for k in range(8)]
    by_name, _ = choices_for(write_pictures(tmp_path, names, sixty))
    data = load(tmp_path, **by_name.changes)
    assert (len(data.classes), len(set(data.groups))) == (8, 3)


def test_the_split_and_the_label_in_the_names_of_a_small_set(tmp_path, few):
    names = [f"{'test' if k > 8 else 'train'}_{k}_{label}.png" for k, label in enumerate(few.texts)]
    data = load(write_pictures(tmp_path, names, few))
    assert (label_of_each(data), data.test.sum()) == (dict(zip(names, few.texts)), 3)


def test_a_table_of_labels_beside_files_that_it_does_not_name(tmp_path, few):
    write_pictures(tmp_path, [f"img/img_{k:03}.png" for k in range(12)], few)
    write_rows(tmp_path / "labels.csv", [("id", "label"), *list(enumerate(few.texts))[::-1]])
    assert load(tmp_path).texts.tolist() == few.texts.tolist()
    write_rows(tmp_path / "labels.csv", zip(few.texts))
    in_order, _ = choices_for(tmp_path)
    assert load(tmp_path, **in_order.changes).texts.tolist() == few.texts.tolist()
