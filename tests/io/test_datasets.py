import gzip
import shutil

import h5py
import numpy as np
import pytest
from PIL import Image

import workbench as wb
from tests.helpers import drawn, run_cli
from tests.io.writing import same
from workbench.io.datasets.packing import write_arrays
from workbench.testing import example_dataset


def put(path, label="7"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(255 - drawn(label)).save(path, "PNG")


@pytest.mark.parametrize("zipped", [False, True])
def test_class_folders_with_clutter_parts_and_a_bad_picture(tmp_path, zipped):
    root = tmp_path / "outer" / "set"
    for name in (
        "train/10/x.png",
        "train/2/x.PNG",
        "train/០/no suffix",
        "test/2/y.png",
        "train/2/._x.png",
        "train/.ipynb_checkpoints/x.png",
        "../__MACOSX/2/x.png",
    ):
        put(root / name)
    for name in ("train/.DS_Store", "train/2/Thumbs.db", "train/10/bad.png"):
        (root / name).write_text("junk")
    data = wb.load_dataset(
        shutil.make_archive(tmp_path / "set", "zip", root.parent) if zipped else root
    )
    assert (data.texts.tolist(), data.test.tolist()) == (["០", "2", "10", "2"], [0, 0, 0, 1])
    assert data.classes == ("2", "10", "០")
    skipped, how = data.notes
    assert "bad.png" in skipped
    assert how.startswith("Read as 4 pictures of 200×200: 3 classes from the pattern {label}/*;")


def table(few, separator=",", header=None, label_last=False, scale=str, label="{}", ending="\n"):
    rows = [
        [label.format(int(text)), *map(scale, sample.ravel().tolist())]
        for text, sample in zip(few.texts, few.samples)
    ]
    rows = ([[header, *(f"pixel{k}" for k in range(784))]] if header else []) + rows
    return "".join(
        separator.join(row[1:] + row[:1] if label_last else row) + ending for row in rows
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"header": "label"},
        {"header": "Digit", "label_last": True},
        {"label_last": True},
        {"separator": "\t"},
        {"header": "what it is", "separator": ";", "ending": ";\r\n\r\n"},
        {
            "separator": "  ",
            "label": "{:.4f}",
            "scale": lambda v: f"{v / 127.5 - 1:.3f}",
            "ending": " \n",
        },
        {"separator": ";", "scale": lambda v: f"{v / 255:.4f}".replace(".", ",")},
        {"scale": lambda v: str(255 - v)},
        {"header": '"label"', "label": '"{}"'},
    ],
)
@pytest.mark.parametrize(
    "dress", [str.encode, lambda text: gzip.compress(("\ufeffMy digits\n\n" + text).encode())]
)
def test_tables_as_people_save_them(tmp_path, few, options, dress):
    (tmp_path / "t.csv").write_bytes(dress(table(few, **options)))
    assert same(wb.load_dataset(tmp_path / "t.csv"), few)


def test_numbered_columns_in_any_order_with_a_remark_and_units(tmp_path, few):
    rows = [["remark", *line.split(",")[::-1]] for line in table(few, header="label").splitlines()]
    rows.insert(1, ["unit"] * 786)
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, rows)))
    assert same(wb.load_dataset(tmp_path / "t.csv"), few)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5,9,2\n3,7,2,6\n", "first column or in the last"),
        ("label,a,b\nx,1,2\ny,1,oops\nz,3,4\n", "line 3, column 3: 'oops'"),
        ("label,a,b\nx,1,2\ny,1,2,3\nz,3,4\n", "line 3 has 4 cells"),
        ("label;a;b\nx;1,234;2\ny;5;2\n", "decimal or thousands"),
        ("", "empty"),
    ],
)
def test_an_ambiguous_or_bad_table_names_the_cause(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_dataset(tmp_path / "t.csv")


def test_parts_by_suffix_share_their_classes_and_an_option_makes_rows_series(tmp_path, few):
    (tmp_path / "x.train").write_text(table(few, " ", label="{:.4f}"))
    (tmp_path / "x.test").write_text(table(few, " "))
    data = wb.load_dataset(tmp_path)
    assert (data.classes, data.test.sum()) == (tuple("0123459"), 12)
    assert wb.load_dataset(tmp_path, kind="series").samples.shape == (24, 784, 1)


@pytest.mark.parametrize("odd", [0.5, 256, -1])
def test_one_value_that_is_no_byte_is_kept_however_late_it_comes(tmp_path, odd):
    (tmp_path / "t.csv").write_text("label,a,b,c\n" + "x,1,2,3\n" * 2500 + f"y,1,{odd},3\n")
    series = wb.load_dataset(tmp_path / "t.csv", kind="series").samples
    assert len(series) == 2501
    np.testing.assert_allclose(series[[0, -1], :, 0], [[1, 2, 3], [1, odd, 3]])


def test_an_npz_file_holds_the_given_arrays_alone_and_never_a_pickle(tmp_path):
    write_arrays({"file": np.arange(3)}, tmp_path / "a.npz")
    with pytest.raises(ValueError, match="allow_pickle"):
        write_arrays({"objects": np.array([{}])}, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as saved:
        assert {name: array.tolist() for name, array in saved.items()} == {"file": [0, 1, 2]}


def test_npz_and_hdf5_from_other_programs(tmp_path, few):
    np.savez(
        tmp_path / "a.npz",
        x_train=few.samples[:8],
        y_train=few.labels[:8],
        x_test=few.samples[8:],
        y_test=few.labels[8:, None],
    )
    np.savez(tmp_path / "b.npz", 255 - few.samples[..., None].repeat(3, 3), np.eye(10)[few.labels])
    with h5py.File(tmp_path / "c.h5", "w") as file:
        file["data"], file["target"] = few.samples.reshape(12, -1) / 255, few.texts.tolist()
    (tmp_path / "c.h5.gz").write_bytes(gzip.compress((tmp_path / "c.h5").read_bytes()))
    assert all(
        same(wb.load_dataset(tmp_path / name), few)
        for name in ("a.npz", "b.npz", "c.h5", "c.h5.gz")
    )
    assert wb.load_dataset(tmp_path / "a.npz").test.sum() == 4


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "x.npz", images=np.array([{}, {}]))
    with pytest.raises(wb.WorkbenchError, match="Python objects"):
        wb.load_dataset(tmp_path / "x.npz")


@pytest.mark.parametrize("name", ["out", "out.npz", "out.csv"])
def test_written_sets_read_back_with_any_labels(tmp_path, few, name):
    labels = ["=1+1", "<b>x", "a", "A", "../up", "test", "០", "x,y", "-1", "'=", "07", "7"]
    wb.save_dataset(wb.Dataset.of(few.samples, labels, test=np.arange(12) > 8), tmp_path / name)
    back = wb.load_dataset(tmp_path / name)
    order = [back.texts.tolist().index(label) for label in labels]
    assert np.abs(back.samples[order].astype(int) - few.samples).max() <= 1
    assert back.test[order].tolist() == [0] * 9 + [1] * 3
    assert [path.name for path in tmp_path.iterdir()] == [name]
    if name.endswith("csv"):
        assert "\n'=1+1," in (tmp_path / name).read_text()


@pytest.mark.parametrize("name", ["out.npz", "out.csv"])
def test_ragged_series_read_back(tmp_path, name):
    series = example_dataset("series")
    wb.save_dataset(series, tmp_path / name)
    assert all(map(np.array_equal, wb.load_dataset(tmp_path / name).samples, series.samples))


def test_an_unlabelled_set_is_predicted(tmp_path, few):
    lines = table(few, header="label").splitlines()
    (tmp_path / "test.csv").write_text("\n".join(line.partition(",")[2] for line in lines))
    run_cli("predict", "test.csv", "--out", "answer.csv", cwd=tmp_path, check=True)
    assert (tmp_path / "answer.csv").read_text().split() == [
        "ImageId,Label",
        *(f"{k},{t}" for k, t in enumerate(few.texts, 1)),
    ]


@pytest.mark.parametrize(
    ("path", "count", "tested"),
    [
        ("usps", 9298, 2007),
        ("usps/zip.test.gz", 2007, 0),
        ("tables/usps.h5", 9298, 2007),
        ("tables/telugu-rgb.npz", 500, 0),
        ("tables/kaggle-excerpt.csv", None, 0),
        ("tables/printed-30x30-no-header.csv", None, 0),
        ("khmer/dataset_original", 50, 0),
        ("mnist/t10k-images-idx3-ubyte.gz", 10000, 0),
    ],
)
def test_public_sets_open_with_no_option(public, path, count, tested):
    data = wb.load_dataset(public / path)
    assert (data.kind, len(data), data.test.sum()) == ("image", count or len(data), tested)
    assert set(data.classes) <= set("0123456789")
    assert np.mean([(sample < 64).mean() for sample in data.samples[:50]]) > 0.5


def test_missing_labels_are_no_classes_and_a_validation_part_is_tested(tmp_path, few):
    assert wb.load_dataset((few.samples[:4], [None, np.nan, 6.0, "6"])).labels.tolist() == [
        -1,
        -1,
        0,
        0,
    ]
    (tmp_path / "t.csv").write_text("id,label,split,a,b\n7,x,train,1,2\n9,x,Valid,3,4\n")
    data = wb.load_dataset(tmp_path / "t.csv")
    assert (data.test.tolist(), data.names.tolist()) == ([False, True], ["7", "9"])
