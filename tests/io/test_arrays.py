"""Sets that lie in arrays: their axes, their labels and what else lies beside them."""

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import workbench as wb
from tests.helpers import run_cli
from tests.io.writing import choices_for, load, same, write_idx
from workbench.core import limits

WAVES = np.random.default_rng(0).normal(size=(10, 6, 100))
TWO = np.arange(10) % 2


def test_one_channel_first_is_one_channel_of_many_points(tmp_path):
    np.savez(tmp_path / "a.npz", X=WAVES[:, :1], y=TWO)
    for data in (load(tmp_path / "a.npz"), wb.load_dataset((WAVES[:, :1], TWO))):
        np.testing.assert_array_equal(data.samples[:, :, 0], WAVES[:, 0])
    fitted = wb.load_pipeline("dtw").fit(WAVES[:, :1], TWO)
    assert fitted.predict(WAVES[:, 0]).tolist() == TWO.tolist()


def test_more_channels_than_points_are_asked_about(tmp_path):
    np.savez(tmp_path / "a.npz", X=WAVES, y=TWO)
    done = run_cli("evaluate", tmp_path / "a.npz")
    assert "--channels-first  6 channels of 100 points" in done.stderr
    assert "--channels-last   100 channels of 6 points" in done.stderr
    assert run_cli("evaluate", tmp_path / "a.npz", "--channels-first").returncode == 0
    np.testing.assert_array_equal(
        load(tmp_path / "a.npz", channels_first=True).samples, WAVES.swapaxes(1, 2)
    )
    np.testing.assert_array_equal(load(tmp_path / "a.npz", channels_first=False).samples, WAVES)


def test_twelve_long_channels_are_not_taken_for_a_picture():
    assert len(choices_for((WAVES.repeat(2, 1), TWO))) == 3


def test_only_the_length_of_a_series_can_vary():
    data = wb.load_dataset(([np.ones((3, 9)), np.ones((3, 7))], ["a", "b"]))
    assert [series.shape for series in data.samples] == [(9, 3), (7, 3)]


def test_qmnist_has_its_own_labels_in_each_part_and_keeps_the_other_columns(tmp_path, few):
    for part, rows in (("train", slice(0, 6)), ("test", slice(6, 12))):
        table = np.zeros((6, 8), np.int32)
        table[:, 0] = few.texts[rows].astype(int)
        table[:, 2] = np.arange(12)[rows] + 300
        write_idx(tmp_path / f"qmnist-{part}-images-idx3-ubyte.gz", few.samples[rows])
        write_idx(tmp_path / f"qmnist-{part}-labels-idx2-int.gz", table)
    write_idx(tmp_path / "qmnist-test-labels-idx1-ubyte.gz", few.texts[6:].astype(np.uint8))
    data = load(tmp_path)
    assert same(data, few)
    assert data.columns["writer"].tolist() == list(range(300, 312))
    assert same(load(tmp_path / "qmnist-train-images-idx3-ubyte.gz"), few.take(slice(0, 6)))


def test_emnist_is_upright_with_letters(tmp_path, few):
    write_idx(tmp_path / "emnist-letters-test-images-idx3-ubyte.gz", few.samples.swapaxes(1, 2))
    write_idx(
        tmp_path / "emnist-letters-test-labels-idx1-ubyte.gz", np.arange(1, 13, dtype=np.uint8)
    )
    mapping = "".join(f"{k} {64 + k} {96 + k}\n" for k in range(1, 27))
    (tmp_path / "emnist-letters-mapping.txt").write_text(mapping)
    for options in ({}, {"transpose": True}):
        data = load(tmp_path, **options)
        assert ((data.samples == few.samples).all(), "".join(data.texts)) == (True, "ABCDEFGHIJKL")
    assert (load(tmp_path, transpose=False).samples[0] == few.samples[0].T).all()


def test_labels_of_several_columns_are_asked_about(tmp_path, few):
    labels = np.stack([few.texts.astype(int), np.arange(12) + 300], 1)
    np.savez(tmp_path / "a.npz", images=few.samples, labels=labels)
    first, _ = choices_for(tmp_path / "a.npz")
    assert same(load(tmp_path / "a.npz", label_column=0), few)
    data = load(tmp_path / "a.npz", **first.changes)
    assert (same(data, few), data.columns["labels:1"][0]) == (True, 300)


def test_arrays_of_groups_and_of_the_split_are_honoured(tmp_path, few):
    split = ["train"] * 9 + ["test"] * 3
    np.savez(tmp_path / "a.npz", x=few.samples, y=few.texts, groups=np.arange(12) // 3, split=split)
    data = load(tmp_path / "a.npz")
    assert (same(data, few), data.test.sum(), len(set(data.groups))) == (True, 3, 4)


def test_labels_in_files_of_their_own(tmp_path, few):
    for part, rows in (("train", slice(0, 6)), ("test", slice(6, 12))):
        np.savez(tmp_path / f"kmnist-{part}-imgs.npz", few.samples[rows])
        np.savez(tmp_path / f"kmnist-{part}-labels.npz", few.texts[rows].astype(int))
    data = load(tmp_path)
    assert (same(data, few), data.test.sum()) == (True, 6)


@pytest.mark.parametrize("shape", [(12,), (1, 12), (12, 1)])
def test_x_beside_y(tmp_path, few, shape):
    np.save(tmp_path / "X.npy", few.samples)
    np.save(tmp_path / "y.npy", few.texts.astype(int).reshape(shape))
    assert same(load(tmp_path), few)
    assert same(load(tmp_path / "X.npy"), few)


def test_another_sets_labels_are_never_borrowed(tmp_path, few):
    np.save(tmp_path / "a.npy", few.samples)
    np.save(tmp_path / "b.npy", few.samples)
    np.save(tmp_path / "a_labels.npy", few.texts)
    np.savez(tmp_path / "label_study.npz", images=few.samples, labels=few.texts)
    assert load(tmp_path / "b.npy").classes == ()
    counts = [len(load(tmp_path, **choice.changes).classes) for choice in choices_for(tmp_path)]
    assert counts == [7, 0, 7]


def test_labels_of_another_count_are_an_error(tmp_path, few):
    np.savez(tmp_path / "a.npz", images=few.samples, labels=np.arange(11))
    with pytest.raises(wb.WorkbenchError, match=r"shape \(11,\), but there are 12 samples"):
        wb.load_dataset(tmp_path / "a.npz")


def test_matlab_files(tmp_path, few):
    labels = few.texts.astype(float)[:, None]
    svhn = np.moveaxis(few.samples[..., None].repeat(3, 3), 0, -1)
    savemat(tmp_path / "svhn.mat", {"X": svhn, "y": labels}, do_compression=True)
    savemat(tmp_path / "nested.mat", {"set": {"images": few.samples, "labels": list(few.texts)}})
    with h5py.File(tmp_path / "v73.mat", "w", userblock_size=512) as file:
        file["X"] = few.samples.reshape(12, -1).T
        file["y"] = labels.T
    with (tmp_path / "v73.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file")
    assert all(same(load(tmp_path / f"{name}.mat"), few) for name in ("svhn", "nested", "v73"))


def test_a_matlab_file_past_the_limit_is_refused(tmp_path, few, monkeypatch):
    savemat(tmp_path / "a.mat", {"X": few.samples}, do_compression=True)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5000)
    with pytest.raises(wb.WorkbenchError, match="past the limit"):
        wb.load_dataset(tmp_path / "a.mat")


@pytest.mark.parametrize("data", [b"\x80\x04\x95\x10\0\0\0\0", b"\x01\x02\0\0\0abc"])
def test_a_binary_file_is_not_told_to_be_saved_as_text(tmp_path, data):
    (tmp_path / "a.bin").write_bytes(data)
    with pytest.raises(wb.WorkbenchError, match="binary file in no format"):
        wb.load_dataset(tmp_path / "a.bin")


def test_a_bundled_set_takes_columns_in_order(public):
    writers = public / "mnist-writers" / "writers.csv.gz"
    data = wb.load_dataset("mnist", columns=writers, group_column="writer")
    assert (data.groups[0], data.columns["source"][0], data.test.sum()) == (
        "2154",
        "school",
        10_000,
    )


def test_a_file_for_each_class_is_offered(tmp_path, few):
    for k, name in enumerate(("cat", "dog", "owl")):
        np.save(tmp_path / f"{name}.npy", few.samples[4 * k : 4 * k + 4].reshape(4, -1))
    data = load(tmp_path, **choices_for(tmp_path)[0].changes)
    assert (data.texts[::4].tolist(), (data.samples == few.samples).all()) == (
        ["cat", "dog", "owl"],
        True,
    )


def test_a_models_answers_beside_the_samples_are_no_labels(tmp_path, few):
    np.save(tmp_path / "X_test.npy", few.samples)
    np.save(tmp_path / "y_test_pred.npy", few.texts)
    assert load(tmp_path / "X_test.npy").classes == load(tmp_path).classes == ()
