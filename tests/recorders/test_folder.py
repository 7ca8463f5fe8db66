"""Which files count, and when they are finished."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from bipoco.errors import BipocoError
from bipoco_cli.recorders import folder, ledger
from bipoco_cli.recorders.folder import Settling, look_at, recordings_in
from bipoco_cli.recorders.ledger import Ledger, fingerprint
from tests.video.clips import write_clip

FRAGMENTS = {"container_options": {"movflags": "frag_keyframe+empty_moov+skip_trailer"}}
INDEX_FIRST = {"container_options": {"movflags": "faststart"}}
STREAM = {"container": "mpegts"}


def test_only_videos_count(tmp_path):
    others = ["a.jpg", "a.dav_", "a.mp4.part", ".a.mp4", "a.annotated.mp4", "@eaDir/a.mp4", "#recycle/a.mp4"]
    for name in ["hall/A.MP4", *others]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "pipe.mp4")
    assert [each.path for each in recordings_in(tmp_path)] == [tmp_path / "hall/A.MP4"]


@pytest.mark.parametrize(
    ("form", "share", "has_successor", "is_old", "finished"),
    [
        ({}, 0, True, True, False),
        ({}, 0.5, True, True, False),
        ({}, 1, False, False, True),
        (INDEX_FIRST, 0.9, True, True, False),
        (FRAGMENTS, 1, False, False, False),
        (FRAGMENTS, 1, True, False, True),
        ({"container": "matroska"}, 1, False, False, True),
        ({"container": "avi"}, 1, False, False, True),
        (STREAM, 1, False, False, False),
        (STREAM, 1, True, False, True),
        (STREAM, 1, False, True, True),
    ],
)
def test_a_file_that_only_pauses_is_not_finished(
    tmp_path, monkeypatch, form, share, has_successor, is_old, finished
):
    path = write_clip(tmp_path / "clip", **form)
    os.truncate(path, int(share * path.stat().st_size))
    if is_old:
        os.utime(path, (0, 0))
    settling, recording = Settling(), look_at(path)
    following = replace(recording, path=tmp_path / "next")
    settling.observe([recording, following])
    later = following if has_successor else None
    assert not settling.is_finished(recording, later=later)
    monkeypatch.setattr(folder, "SETTLE_S", 0)
    assert settling.is_finished(recording, later=later) == finished


def test_a_channel_that_records_alongside_is_no_successor(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "SETTLE_S", 0)
    settling, (first, second) = Settling(), (look_at(write_clip(tmp_path / name, **STREAM)) for name in "ab")
    settling.observe([replace(first, size=1), replace(second, size=1)])
    settling.observe([first, second])
    assert not settling.is_finished(first, later=second)


def test_the_ledger_forgets_only_what_has_long_been_gone(tmp_path, monkeypatch):
    kept, removed = (look_at(write_clip(tmp_path / name)) for name in ("kept.mp4", "removed.mp4"))
    with closing(Ledger(tmp_path / "sent")) as sent:
        for recording in (kept, removed):
            sent.add(recording, fingerprint(recording))
        sent.forget_removed([kept])
        assert sent.has(removed)
        monkeypatch.setattr(ledger, "FORGET_AFTER_S", 0)
        sent.forget_removed([kept])
        assert (sent.has(kept), sent.has(removed)) == (True, False)


def test_a_later_releases_ledger_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "sent")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(BipocoError, match="upgrade"):
        Ledger(tmp_path / "sent")


def test_frigates_sped_up_previews_are_no_footage(tmp_path):
    paths = [tmp_path / name for name in ("recordings/hall/05.09.mp4", "clips/previews/hall/1-2.mp4")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.touch()
    assert [each.path for each in folder.recordings_in(tmp_path)] == paths[:1]
