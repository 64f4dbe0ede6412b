import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.errors import InputError
from derive.read.document import Part
from derive.read.rewrite import Replacement, rewrite


@pytest.mark.parametrize(
    ("mark", "codec", "encoding"),
    [
        ("", "utf-8", "utf-8-sig"),
        ("\ufeff", "utf-8", "utf-8-sig"),
        ("\ufeff", "utf-16-be", "utf-16"),
        ("", "cp1252", "cp1252"),
    ],
)
def test_every_other_byte_stays(mark, codec, encoding):
    data = f"{mark}é\r\né $a + b$\rend\n".encode(codec)
    result = rewrite(data, [Replacement(None, 2, 6, 2, 7, "-\n")], encoding=encoding)
    assert result == f"{mark}é\r\né $a -\r\n b$\rend\n".encode(codec)


def test_of_overlapping_replacements_the_first_is_made():
    edits = [
        Replacement(None, 1, *columns, text) for *columns, text in ((5, 1, 6, "E"), (1, 1, 3, "X"), (2, 1, 4, "Y"))
    ]
    assert rewrite(b"abcde", edits) == b"XcdE"


def test_a_notebook_keeps_its_layout():
    data = rb"""{"metadata": {"cells": 1}, "cells": [ {"source": "a + b"},
      {"outputs": [{"source": "+"}],  "source": ["\u00e9\/\ud83d\ude00\n",
         "$a + b$"]}]}"""
    result = rewrite(data, [Replacement(2, 2, 4, 2, 5, r"\pm")], notebook=True)
    assert result == data.replace(b"$a + b$", rb"$a \\pm b$")


texts = st.text('ab\n\\"é😀', max_size=8)


@settings(derandomize=True, deadline=None, database=None)
@given(texts.filter(bool), texts, texts, texts, st.booleans(), st.booleans())
def test_a_cell_reads_as_if_its_joined_source_were_edited(before, old, after, new, as_lines, escaped):
    part = Part(before + old + after)
    source = part.text.splitlines(keepends=True) if as_lines else part.text
    data = json.dumps({"cells": [{"source": source}]}, indent=1, ensure_ascii=escaped).encode()
    edit = Replacement(1, *part.position(len(before)), *part.position(len(before + old)), new)
    assert "".join(json.loads(rewrite(data, [edit], notebook=True))["cells"][0]["source"]) == before + new + after


def test_what_cannot_be_written_is_refused():
    with pytest.raises(InputError, match="cannot be written in cp1252"):
        rewrite(b"a", [Replacement(None, 1, 1, 1, 2, "α")], encoding="cp1252")
    with pytest.raises(InputError, match="has changed"):
        rewrite(b"a", [Replacement(None, 3, 1, 3, 2, "b")])
