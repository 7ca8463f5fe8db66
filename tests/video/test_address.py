import pytest

from bipoco.errors import InputError
from bipoco.video.address import check_address, masked


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("rtsp://10.0.0.7/a?b=1", "rtsp://10.0.0.7/a?b=1"),
        (" RTSPS://me:s%40cret@[::1]:322/a\n", "rtsps://me:s%40cret@[::1]:322/a"),
        ("rtsp://me:s@c#r?t é@cam/a", "rtsp://me:s%40c%23r%3Ft%20%C3%A9@cam/a"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(url, expected):
    assert check_address(url) == expected


@pytest.mark.parametrize(
    "url",
    [
        *("", "/srv/secret.mp4", "file:///secret", "http://me:secret@cam/", "rtsp://", "rtsp://me:secret"),
        *("rtsp://me:secret/1@cam/", "rtsp://me:secret@cam:99999/", "rtsp://me:secret@cam/a\r\nCSeq: 1"),
        "rtsp://me:" + "secret" * 30 + "@cam/",
    ],
)
def test_other_addresses_are_refused_without_being_shown(url):
    with pytest.raises(InputError) as refusal:
        check_address(url)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("rtsp://cam:554/a?channel=1", "rtsp://cam:554/a?channel=1"),
        ("rtsp://me@cam/a", "rtsp://me@cam/a"),
        ("rtsp://me:s@c#r:t/1@cam/a", "rtsp://me:***@cam/a"),
        ("me:secret@cam/a", "me:***@cam/a"),
        ("rtsp://cam/user=me&password=secret&channel=1", "rtsp://cam/user=me&password=***&channel=1"),
        ("rtsp://cam/a?Token=secret&pwd=secret", "rtsp://cam/a?Token=***&pwd=***"),
    ],
)
def test_masking(url, expected):
    assert masked(url) == expected
