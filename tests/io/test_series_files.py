import gzip
import struct

import numpy as np
import pytest

import workbench as wb


def write_idx(path, array):
    path.write_bytes(
        gzip.compress(
            struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()
        )
    )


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


def test_a_gap_inside_a_series_is_refused(tmp_path):
    (tmp_path / "x.ts").write_text("@data\n1,?,3:a\n")
    with pytest.raises(wb.WorkbenchError, match="NaN"):
        wb.load_dataset(tmp_path / "x.ts")
