import json

import pytest

from shiftbound import InputError
from shiftbound._support.publishing import publish_files


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


def test_only_our_own_unedited_files_are_replaced_or_removed(tmp_path):
    publish_files({"a": b"1", "b": b"1", "c": b"1"}, tmp_path)
    (tmp_path / "b").write_text("edited")
    with pytest.raises(InputError, match="b has been edited"):
        publish_files({"a": b"2", "b": b"2"}, tmp_path)
    assert contents(tmp_path) == {"a": "1", "b": "edited", "c": "1"}
    publish_files({"a": b"2"}, tmp_path)
    assert contents(tmp_path) == {"a": "2", "b": "edited"}
    with pytest.raises(InputError, match="did not write it"):
        publish_files({"b": b"2"}, tmp_path)


def test_files_of_format_1_have_no_checksums_and_are_kept(tmp_path):
    (tmp_path / ".published.json").write_text(json.dumps(["a.csv"]))
    (tmp_path / "a.csv").write_text("old")
    assert len(publish_files({"a.csv": b"new"}, tmp_path)) == 1
    assert contents(tmp_path) == {"a.csv": "new", "a.earlier-1.csv": "old"}
