import sqlite3

import pytest

from allennlp_slu.storage import content_cache
from allennlp_slu.storage.content_cache import cache_folder, recall, remember


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_the_oldest_make_room(monkeypatch):
    monkeypatch.setattr(content_cache, "MOST_BYTES", 10)
    for key in b"a", b"b", b"c":
        remember({key: key * 4})
    assert recall([b"a", b"b", b"c", b"d"]) == {b"b": b"bbbb", b"c": b"cccc"}


def test_damage_costs_only_time(caplog):
    remember({b"a": b"whole", b"b": b"whole"})
    with sqlite3.connect(file := cache_folder() / "results.sqlite") as database:
        database.execute("UPDATE results SET content = ? WHERE key = ?", [b"wholE", b"a"])
    database.close()
    assert recall([b"a", b"b"]) == {b"b": b"whole"}
    file.write_bytes(b"no database" * 100)
    remember({b"a": b"whole"})
    assert recall([b"a"]) == {} and "safe to delete" in caplog.text
