import numpy as np
import pytest

from bipoco.errors import InputError, LimitError
from bipoco.prototypes import is_trajectory_file
from bipoco.prototypes.input import trajectories
from bipoco.prototypes.input.tables import read_table
from tests.video.clips import write_clip

CLEAN = "track,time_s,x,y\n7,0.0,1.5,-2\n7,0.5,1234.5,3\n7,1.0,4,5\n"
QUALISYS = "NO_OF_FRAMES\t3\nNO_OF_MARKERS\t2\nFREQUENCY\t100\nDATA_INCLUDED\t3D\nMARKER_NAMES\ta\tb\n"
MARKERS = ["1\t2\t3\t0.000\t0.000\t0.000", "2\t3\t4\tNULL\tNULL\tNULL", "3\t4\t5\t0\t7\t8"]


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        path = tmp_path / "upload"
        path.write_bytes(text.encode(encoding))
        assert is_trajectory_file(path)
        return read_table(path)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("1234.5", '"1,234.5"').replace("-2", "\u22122"),
        CLEAN.replace("track,time_s,x,y", '"Track","Time (s)","X [mm]","Y (mm)"'),
        "Trial 4, left camera\n\n" + CLEAN + ",,,\n\n",
        CLEAN + CLEAN,
        CLEAN.replace("y\n", "y\n,s,mm,mm\n"),
        "note,y,x,time_s,track\nlast,5,4,1.0,7.0\n,-2,1.5,0,7\n,3,1234.5,.5,7\n",
        CLEAN.replace("y\n", "y,z\n"),
        CLEAN + "Total,34.8,1240,6\n",
        CLEAN.replace("y\n", "y\nMittelwert,0.4,413,2\n"),
        CLEAN + "8,0.5,,\n8,1.0,NaN,NA\n",
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(read, text):
    points, frames = read(text)
    assert points.track.tolist() == [7, 7, 7]
    assert points.time_s.tolist() == frames.tolist() == [0, 0.5, 1]
    assert points.position.tolist() == [[1.5, -2], [1234.5, 3], [4, 5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("track,time_s,x,y\n", "no track with positions"),
        ("id,t,x,y\n1,0,0,0\n", "track, time_s, x, y"),
        (CLEAN + "7,1.5,far,0\n", "Line 5: x is 'far'"),
        (CLEAN + "7,1.5,inf,0\n", "Line 5: x .* too large"),
        (CLEAN + "7,,1,0\n", "Line 5 has no time_s"),
        (CLEAN + "7,1,5,1,0\n", "Line 5 has 5 cells"),
        (CLEAN + '7,1.5,"1,234",0\n', "one decimal mark"),
        (CLEAN + "7,1.0,9,9\n", "Track 7 is in two places at 1 s"),
        (CLEAN.replace("y\n", "y,x\n"), "x twice"),
        (CLEAN + "7,1e9,0,0\n", "wrong time"),
        (QUALISYS.replace("3D", "6D") + MARKERS[0], "3D markers"),
        (QUALISYS + MARKERS[0] + "\n1\t2\n", "Line 7 has 2 cells"),
        (QUALISYS + f"1\t0\t{MARKERS[0]}\nTotal\t9\t{MARKERS[0]}", "Line 7: .* 'Total'"),
        (QUALISYS.replace("100", "EXT") + MARKERS[0], "external clock"),
    ],
)
def test_a_bad_table_gets_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_utf16_is_named(read):
    with pytest.raises(InputError, match="UTF-8"):
        read(CLEAN, "utf-16")


def test_frames_go_on_where_nothing_was_seen(read):
    assert read(CLEAN + "7,3.0,0,0\n")[1].tolist() == [0, 0.5, 1, 1.5, 2, 2.5, 3]


def test_named_tracks_are_numbered_alphabetically(read):
    points, _ = read("track,time_s,x,y\nwrist,0,1,1\nwrist,1,1,1\nelbow,0,2,2\nelbow,1,2,2\n")
    assert (points.track.tolist(), points.position[:, 0].tolist()) == ([0, 0, 1, 1], [2, 2, 1, 1])


@pytest.mark.parametrize("name", ["left\xa0arm", "left  arm", "left\tarm", "left arm\0", "\u200bleft arm"])
def test_names_that_look_the_same_are_one_track(read, name):
    points, _ = read(f"track,time_s,x,y\n{name},0,1,1\nleft arm,1,1,1\nleft arm,2,1,1\n")
    assert points.track.tolist() == [0, 0, 0]


@pytest.mark.parametrize("name", ["points-total-row.csv", "points-no-break-space.csv"])
def test_tables_from_spreadsheets(shared_data, name):
    points, frames = read_table(shared_data / "faults" / name)
    assert (len(frames), np.bincount(points.track).tolist()) == (30, [30, 30])


@pytest.mark.parametrize(("timed", "frequency"), [(False, "100"), (True, "100"), (True, "EXT")])
def test_qualisys_with_and_without_a_time_column(read, timed, frequency):
    rows = [f"{at + 1}\t{at / 100}\t{row}" if timed else row for at, row in enumerate(MARKERS)]
    points, frames = read(QUALISYS.replace("100", frequency) + "\n".join(rows))
    np.testing.assert_allclose(frames, [0, 0.01, 0.02])
    assert points.track.tolist() == [1, 1, 1, 2]
    assert points.position[-1].tolist() == [0, 7, 8]


def test_qualisys_columns_are_found_by_name_among_others(read):
    names = "Frame\tTime\ta X\ta Y\ta Z\ta Type\tb X\tb Y\tb Z\tb Type\n"
    rows = [f"{at}\t{at / 100}\t1\t2\t3\tMeasured\t4\t5\t6\tGap-filled\n" for at in (1, 2)]
    points, _ = read(QUALISYS + names + "".join(rows))
    assert points.position.tolist() == [[1, 2, 3]] * 2 + [[4, 5, 6]] * 2


def test_too_many_points_are_refused(read, monkeypatch):
    monkeypatch.setattr(trajectories, "MAX_POINTS", 2)
    with pytest.raises(LimitError, match="more than 2 point positions"):
        read(CLEAN)


def test_video_is_not_taken_for_a_table(tmp_path):
    assert not is_trajectory_file(write_clip(tmp_path / "clip.csv"))
