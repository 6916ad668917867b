import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import imbcore
from imbcore.data import examples
from imbcore.data.generated import SHAPES, Shape
from tests import tables


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("fraud", [150, 4850]),
        ("shapes", [80, 920]),
        ("messages", [150, 1350]),
        ("cancer", [30, 357]),
        ("wine", [12, 30, 71]),
    ],
)
def test_each_offline_example_is_imbalanced_and_learnable(name, counts):
    task = imbcore.example(name)
    assert sorted(task.class_counts.values()) == counts
    assert imbcore.evaluate(task).metrics()["roc_auc"] > 0.85


@pytest.mark.parametrize("shape", SHAPES)
def test_label_noise_keeps_the_prevalence(shape):
    assert (Shape(shape, 500, 0.1, 0.3, 0.4).frame()["class"] == "rare").sum() == 50


def test_a_table_in_the_data_folder_is_an_example_and_no_other_path_is(tmp_path, monkeypatch):
    (tmp_path / "class").mkdir()
    for path in (tmp_path / "class" / "week1.csv", tmp_path / "private.csv"):
        tables.numeric().to_csv(path, index=False)
    monkeypatch.setenv("IMBCORE_DATA_DIR", str(tmp_path / "class"))
    assert imbcore.example("file:week1.csv").class_counts == {0: 260, 1: 40}
    with pytest.raises(imbcore.ImbcoreError, match="no example"):
        imbcore.example("file:../private.csv")


def test_a_download_is_checked_against_its_hash_and_cached(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_bytes(contents := b"a,b\n1,2\n")
    monkeypatch.setattr(examples, "user_cache_path", lambda _: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/t.csv"
        altered = examples.RemoteFile("t.csv", address, "0" * 64, (0, 0, 0))
        with pytest.raises(imbcore.ImbcoreError, match="not the expected file"):
            altered.download()
        with pytest.raises(imbcore.ImbcoreError, match="could not be reached"):
            examples.RemoteFile("gone.csv", address + ".gone", "0" * 64, (0, 0, 0)).download()
        assert altered.path() is None
        remote = examples.RemoteFile("t.csv", address, hashlib.sha256(contents).hexdigest(), (0, 0, 0))
        remote.download()
        server.shutdown()
    assert remote.path().read_bytes() == contents


@pytest.mark.parametrize("name", ["heart", "sms", "oil"])
def test_the_pinned_hashes_are_those_of_the_real_files(real_file, name):
    remote = examples.examples()[name].source
    assert hashlib.sha256(real_file(remote.name).read_bytes()).hexdigest() == remote.sha256
