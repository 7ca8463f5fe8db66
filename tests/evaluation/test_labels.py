import pytest

from bipoco.errors import InputError
from bipoco.evaluation.labels import pick_cameras, read_labels

HEADER = "file,camera,kind,start_s,end_s\n"


@pytest.fixture
def read(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.mp4").touch()

    def read(text):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
        return read_labels(tmp_path / "labels.csv")

    return read


def plain(clips):
    return [
        (clip.path.name, clip.camera, [(label.kind, label.start_s, label.end_s) for label in clip.labels])
        for clip in clips
    ]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.mp4,hall,fall,2.5,63\nb.mp4,yard,,,\na.mp4,hall,ignore,0,1\n",
        "\ufeffMy labels;;\r\nFile;Camera; Kind ;Start s;End s\r\n;;\r\n"
        "a.mp4;hall;Fall;2,5;6,3E+01\r\nb.mp4;yard\r\n./a.mp4;;IGNORE;0;1\r\n",
        "kind\tfile\tend_s\tstart_s\tcamera\tnote\nfall\ta.mp4\t1:03\t0:00:02.5\thall\tslow, sideways\n"
        "\tb.mp4\t\t\tyard\nignore\ta.mp4\t1 s\t0\thall\n",
    ],
)
def test_labels_as_people_save_them(read, text):
    assert plain(read(text)) == [
        ("a.mp4", "hall", [("fall", 2.5, 63), ("ignore", 0, 1)]),
        ("b.mp4", "yard", []),
    ]


def test_a_clip_without_a_camera_is_its_own(read):
    assert plain(read("file,kind,start_s,end_s\na.mp4,,,\n")) == [("a.mp4", "a.mp4", [])]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "needs a header"),
        ("a.mp4,hall,fall,5,2\n", "row 2: it ends at 2 s, before it starts at 5 s"),
        ("a.mp4,hall,,,\n\nb.mp4,hall,flal,1,2\n", "row 4: the kind is 'flal'"),
        ("a.mp4,hall,,1,2\n", "row 2: the kind is ''"),
        ("a.mp4,hall,fall,1,\n", "row 2: end_s is ''"),
        ("a.mp4,hall,fall,-1,2\n", "row 2: start_s is '-1'"),
        ("a.mp4,hall,fall,nan,2\n", "row 2: start_s is 'nan'"),
        ('a.mp4,hall,fall,1,"1,250"\n', "row 2: end_s is 1,250: write 1.250 or 1250"),
        ("a.mp4,hall,fall,1,5,2,5\n", "row 2: it has more cells than the header"),
        ("d.mp4,hall,,,\n", "row 2: there is no file 'd.mp4'"),
        (",hall,fall,1,2\n", "row 2: it names no file"),
        ("a.mp4,hall,,,\na.mp4,yard,,,\n", "row 3: a.mp4 is from camera 'yard' here"),
        ("a.mp4,hall,run,1,2\na.mp4,hall,run,1,2\n", "row 3: it repeats row 2"),
    ],
)
def test_a_bad_label_names_its_row(read, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(HEADER + rows)


def test_a_label_past_the_clips_end_names_its_row(read):
    (clip,) = read(HEADER + "a.mp4,hall,run,1,2\na.mp4,hall,fall,8,10.3\n")
    clip.check_duration(10.0)
    with pytest.raises(InputError, match=r"row 3: 8 to 10\.3 s is past the end of a\.mp4, which lasts 9\.00"):
        clip.check_duration(9.0)


def test_cameras_are_picked_by_name_or_pattern(read):
    clips = read(HEADER + "a.mp4,hall-1,,,\nb.mp4,hall-2,,,\nc.mp4,yard,,,\n")
    assert pick_cameras(clips) == clips
    assert pick_cameras(clips, ["hall-*"], ["hall-2"]) == clips[:1]
    assert pick_cameras(clips, skip=["hall-1"]) == clips[1:]
    with pytest.raises(InputError, match="No camera is called 'yrad'"):
        pick_cameras(clips, ["yrad"])
