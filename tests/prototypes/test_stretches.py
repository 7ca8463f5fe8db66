from pathlib import Path

import pytest

from bipoco.errors import InputError
from bipoco.prototypes import Source, Stretch, cut

FILES = [Source(Path("a.csv")), Source(Path("upload"), name="b.csv")]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], [(None, None, None), ("b.csv", None, None)]),
        (["2-4"], [("a.csv@2-4", 2, 4), ("b.csv", None, None)]),
        (["2@7.5-", "2@-.5"], [(None, None, None), ("b.csv@7.5-", 7.5, None), ("b.csv@-0.5", None, 0.5)]),
        (["2@-3--1", "1@0-1"], [("a.csv@0-1", 0, 1), ("b.csv@-3--1", -3, -1)]),
    ],
)
def test_a_file_is_used_whole_or_only_in_its_stretches(texts, expected):
    assert [(one.name, one.start_s, one.end_s) for one in cut(FILES, map(Stretch.parse, texts))] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "not a stretch"), ("0@1-2", "not a stretch"), ("4-2", "end after"), ("3@1-2", "names file 3")],
)
def test_a_bad_stretch_gets_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        cut(FILES, [Stretch.parse(text)])
