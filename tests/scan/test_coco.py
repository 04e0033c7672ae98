import json
import shutil

import numpy as np
import pytest
from PIL import Image

import workbench as wb
from tests.helpers import run_cli, typeset
from workbench.core.page import NO_INK, LabelledBox, Mark
from workbench.engine.pages.checking import cases_of


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coco")
    (folder / "images").mkdir()
    for name, text in (("a.png", "4827"), ("b.png", "2-74")):
        Image.fromarray(typeset([[text]], 40)).save(folder / "images" / name)
    done = run_cli("read", *sorted((folder / "images").iterdir()), "--out", folder / "boxes.json")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def coco(written, tmp_path):
    return shutil.copytree(written, tmp_path / "set") / "boxes.json"


def change(path, edit):
    data = json.loads(path.read_text())
    edit(data)
    path.write_text(json.dumps(data))


@pytest.mark.parametrize("how", ["file", "folder", "zip"])
def test_written_boxes_open_as_a_set_with_a_group_for_each_picture(coco, how):
    archive = shutil.make_archive(coco.parent, "zip", coco.parent)
    dataset = wb.load_dataset({"file": coco, "folder": coco.parent, "zip": archive}[how])
    assert "".join(dataset.texts) == "48272-74"
    assert dataset.groups.tolist() == ["images/a.png"] * 4 + ["images/b.png"] * 4
    assert wb.read_page(typeset([["7284"]], 60), train=dataset).lines == ["7284"]


def test_names_from_another_machine_and_a_missing_picture(coco):
    change(coco, lambda data: data["images"][0].update(file_name="C:\\scans\\a.png"))
    (coco.parent / "images/b.png").unlink()
    dataset = wb.load_dataset(coco)
    assert "".join(dataset.texts) == "4827"
    assert sum("b.png" in note for note in dataset.notes) == 1


def test_a_train_and_a_test_folder_are_the_split(coco, tmp_path):
    for part in ("train", "test"):
        shutil.copytree(coco.parent, tmp_path / "both" / part)
    assert wb.load_dataset(tmp_path / "both").test.sum() == 8


def test_pictures_outside_the_files_folder(written, tmp_path):
    assert run_cli("read", written / "images/a.png", "--out", tmp_path / "b.json").returncode == 0
    assert "".join(wb.load_dataset(tmp_path / "b.json").texts) == "4827"


@pytest.mark.parametrize(
    "fault", [{"bbox": []}, {"bbox": [1, 2, 0, 4]}, {"category_id": None}, {"iscrowd": 1}]
)
def test_one_faulty_annotation_is_skipped_with_a_note(coco, fault):
    change(coco, lambda data: data["annotations"][0].update(fault))
    change(coco, lambda data: data["annotations"][1].update(image_id="1"))
    dataset = wb.load_dataset(coco)
    assert "".join(dataset.texts) == "8272-74"
    assert any("Skipped 1 annotation" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda data: data["annotations"][0].update(bbox="left"), "annotations.0.bbox"),
        (lambda data: data["annotations"].clear(), "no boxes"),
        (lambda data: [image.update(width=9) for image in data["images"]], "boxes are for 9×"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(coco, edit, message):
    change(coco, edit)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_dataset(coco)


def test_check_counts_and_lists_the_cases(coco):
    def spoil(data):
        data["annotations"][0]["category_id"] = data["annotations"][1]["category_id"]
        del data["annotations"][-1]

    change(coco, spoil)
    found = json.loads(run_cli("check", coco, "--json").stdout)
    counts = {outcome: count for outcome, count in found["counts"].items() if count}
    assert counts == {"right": 6, "misread": 1, "invented": 1}
    assert run_cli("check", coco, "--show", "misread").stdout.split()[-2:] == ["8", "4"]


def test_each_outcome_is_told_apart():
    truth = [LabelledBox((30 * k, 0, 20, 40), label) for k, label in enumerate("123456")]
    marks = [
        Mark((1, 1, 20, 40), NO_INK, "1"),
        Mark((30, 0, 20, 40), NO_INK, "7"),
        Mark((60, 0, 50, 40), NO_INK, "8"),
        Mark((120, 0, 20, 18), NO_INK, "0"),
        Mark((120, 20, 20, 20), NO_INK, "0"),
        Mark((200, 0, 20, 40), NO_INK, "1"),
        Mark((230, 35, 5, 5), NO_INK, ".", is_sign=True),
    ]
    cases = cases_of(marks, truth, set("123456"))
    assert [(case.outcome, case.true_text, case.read_text) for case in cases] == [
        ("right", "1", "1"),
        ("misread", "2", "7"),
        ("merged", "34", "8"),
        ("split", "5", "00"),
        ("invented", "", "1"),
        ("missed", "6", ""),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_every_box_is_in_one_case(seed):
    rng = np.random.default_rng(seed)
    boxes = [tuple(box) for box in rng.integers(1, 60, (16, 4)).tolist()]
    truth = [LabelledBox(box, "1") for box in boxes[: seed % 9]]
    marks = [Mark(box, NO_INK, "1") for box in boxes[8 : 8 + seed % 7]]
    cases = cases_of(marks, truth, {"1"})
    assert sorted(true for case in cases for true in case.truth) == sorted(truth)
    assert sorted(mark.box for case in cases for mark in case.marks) == sorted(m.box for m in marks)
