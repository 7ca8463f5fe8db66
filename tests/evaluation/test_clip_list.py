import pytest

from bipoco.errors import InputError
from bipoco.evaluation.clip_list import Clip, Role, read_clip_list


@pytest.mark.parametrize(
    "text",
    [
        "file,role,anomalous_frames\na.mp4,auc,1-2 4-4\n",
        "\ufeffMy clips;;\r\nFile; Role ;anomalous_frames\r\n;;\r\na.mp4;AUC;1-2 4-4\r\n",
    ],
)
def test_a_list_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "clips.csv").write_text(text, encoding="utf-8")
    (clip,) = read_clip_list(tmp_path / "clips.csv")
    assert clip == Clip(tmp_path / "a.mp4", Role.AUC, ((1, 2), (4, 4)))
    assert clip.labels(6).tolist() == [False, True, True, False, True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "header row"),
        ("file,role,anomalous_frames\na.mp4,auc,9-3\n", "row 2: a range"),
        ("file,role,anomalous_frames\na.mp4,test,\n", "row 2: the role"),
        ("file,role,anomalous_frames\na.mp4,auc,Jan-02\n", "row 2: write frames like"),
    ],
)
def test_a_bad_list_names_the_cause(tmp_path, text, cause):
    (tmp_path / "clips.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_clip_list(tmp_path / "clips.csv")
