import struct

import numpy as np
import pytest

import workbench as wb
from tests.io.writing import write_idx


def test_idx_labels_are_the_closest_name_with_the_same_count(tmp_path, digits):
    write_idx(tmp_path / "b-images.gz", digits.samples[:9])
    write_idx(tmp_path / "a-labels.gz", np.zeros(9, np.uint8))
    write_idx(tmp_path / "b-labels.gz", np.arange(9, dtype=np.uint8))
    write_idx(tmp_path / "b-images-labels.gz", np.zeros(5, np.uint8))
    data = wb.load_dataset(tmp_path / "b-images.gz")
    assert data.texts.tolist() == list("012345678")
    turned = wb.load_dataset(tmp_path / "b-images.gz", transpose=True)
    assert (turned.samples[0] == digits.samples[0].T).all()


def test_a_truncated_idx_file_names_the_cause(tmp_path):
    (tmp_path / "x").write_bytes(struct.pack(">4I", 0x803, 10**9, 28, 28) + bytes(99))
    with pytest.raises(wb.WorkbenchError, match="header promises"):
        wb.load_dataset(tmp_path / "x")


def test_ts_with_channels_and_unequal_lengths(tmp_path):
    (tmp_path / "x.ts").write_text(
        "#note\n@classLabel true a b\n@data\n1,2,3:4,5,6:a\r\n\n7,8:9,0:b\n"
    )
    data = wb.load_dataset(tmp_path / "x.ts")
    assert data.samples[0].tolist() == [[1, 4], [2, 5], [3, 6]]
    assert data.texts.tolist() == ["a", "b"]


def test_a_ucr_folder_loads_each_part_once_and_square_lengths_stay_series(tmp_path):
    rows = "".join(
        f"{label}\t" + "\t".join(["0.5"] * 15 + ["NaN"]) + "\n" for label in ("1.0", "2")
    )
    (tmp_path / "X_TRAIN.tsv").write_text(rows)
    (tmp_path / "X_TEST.tsv").write_text(rows)
    (tmp_path / "X_TRAIN.ts").write_text("@data\n" + "1,2:1\n" * 3)
    data = wb.load_dataset(tmp_path)
    assert (data.kind, data.classes, data.test.tolist()) == ("series", ("1", "2"), [0, 0, 0, 1, 1])
    assert len(data.samples[-1]) == 15


def written(tmp_path, text, name="x.ts"):
    (tmp_path / name).write_text(text)
    return wb.load_dataset(tmp_path / name)


def test_gaps_are_interpolated_and_counted(tmp_path):
    data = written(tmp_path, "@missing true\n@classLabel true a b\n@data\n1,?,?,4:a\n?,2,3,?:b\n")
    assert [series.ravel().tolist() for series in data.samples] == [[1, 2, 3, 4], [2, 2, 3]]
    assert "Interpolated 3 values in 2 series" in data.notes[0]


@pytest.mark.parametrize("stamp", ["2016-01-11 17:{:02}:00", "{}"])
def test_uneven_times_are_interpolated_and_counted(tmp_path, stamp):
    pairs = [f"({stamp.format(minute)},{minute * 2})" for minute in (0, 1, 2, 5, 6)]
    data = written(tmp_path, f"@timeStamps true\n@classLabel true a\n@data\n{','.join(pairs)}:a\n")
    assert data.samples[0].ravel().tolist() == [0, 2, 4, 6, 8, 10, 12]
    assert "Interpolated 2 values in 1 series" in data.notes[0]


def test_the_targets_of_a_regression_are_a_column(tmp_path):
    data = written(tmp_path, "@targetlabel true\n@data\n1,2,3:0.51\n2,3,4:0.77\n")
    assert (data.classes, data.columns["target"].tolist()) == ((), [0.51, 0.77])


@pytest.mark.parametrize("header", ["@targetlabel false\n", "@classLabel false\n", ""])
def test_a_last_channel_is_no_label(tmp_path, header):
    data = written(tmp_path, f"{header}@data\n1,2,3:4,5,6\n2,3,4:5,6,7\n")
    assert (data.classes, data.samples.shape) == ((), (2, 3, 2))


def test_arff_of_a_square_length_is_series(tmp_path):
    attributes = "".join(f"@attribute att{k} numeric\n" for k in range(64))
    rows = "".join(",".join(map(str, [*range(k, k + 64), k])) + "\n" for k in (1, 2))
    data = written(
        tmp_path, f"@relation r\n{attributes}@attribute target {{1,2}}\n@data\n{rows}", "x.arff"
    )
    assert (data.samples.shape, data.texts.tolist()) == ((2, 64, 1), ["1", "2"])
    assert data.samples[1, :, 0].tolist() == list(range(2, 66))


def test_arff_with_channels(tmp_path):
    points = "".join(f"@attribute att{k} numeric\n" for k in range(3))
    head = (
        f"@relation r\n@attribute input relational\n{points}@end input\n@attribute kind {{a,b}}\n"
    )
    data = written(tmp_path, head + "@data\n'1,2,3\\n4,5,6',a\n'0,0,0\\n1,1,1',b\n", "x.arff")
    assert (data.samples[0].tolist(), data.classes) == ([[1, 4], [2, 5], [3, 6]], ("a", "b"))


def test_a_train_file_brings_its_test_file_and_other_versions_are_passed_over(tmp_path):
    for name, count in {"X_TRAIN": 3, "X_TEST": 2, "X_eq_TRAIN": 5, "X_eq_TEST": 4}.items():
        (tmp_path / f"{name}.ts").write_text("@data\n" + "1,2,3:a\n" * count)
    for source in (tmp_path, tmp_path / "X_TRAIN.ts"):
        assert wb.load_dataset(source).test.tolist() == [0, 0, 0, 1, 1]
    assert "X_eq_TEST.ts, X_eq_TRAIN.ts" in wb.load_dataset(tmp_path).notes[0]
    assert wb.load_dataset(tmp_path, samples="X_eq_*").test.sum() == 4
    assert len(wb.load_dataset(tmp_path / "X_TEST.ts")) == 2
    assert len(wb.load_dataset(tmp_path / "X_TRAIN.ts", samples="X_TRAIN.ts")) == 3
    both = wb.load_dataset(tmp_path / "X_TRAIN.ts", tmp_path / "X_eq_TEST.ts")
    assert both.test.tolist() == [0, 0, 0, 1, 1, 1, 1]
