import errno
import os

import pytest

from derive.errors import InputError
from derive.workspace.saving import save


def test_an_edit_made_during_the_check_is_not_overwritten(tmp_path):
    notes = tmp_path / "n.md"
    notes.write_text("edited")
    with pytest.raises(InputError, match="changed while"):
        save(notes, b"old", b"new")
    assert notes.read_text() == "edited"


def test_a_full_disk_leaves_the_notes_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    notes = tmp_path / "n.md"
    notes.write_text("old")
    with pytest.raises(InputError, match="No space left"):
        save(notes, b"old", b"new")
    assert (notes.read_text(), os.listdir(tmp_path)) == ("old", ["n.md"])
