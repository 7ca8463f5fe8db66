import pytest

from bipoco.errors import InputError
from bipoco.video.address import check_address, has_mask, masked


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("rtsp://10.0.0.7/a?b=1", "rtsp://10.0.0.7/a?b=1"),
        (" RTSPS://me:s%40cret@[::1]:322/a\n", "rtsps://me:s%40cret@[::1]:322/a"),
        ("rtsp://me:s@c#r?t é@cam/a", "rtsp://me:s%40c%23r%3Ft%20%C3%A9@cam/a"),
        ("rtsp://me@cam/a", "rtsp://me:@cam/a"),
        ("rtsp://me:pa%12ss%ff@cam/a", "rtsp://me:pa%2512ss%25ff@cam/a"),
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
        ("rtsp://me:s@c#r:t@cam/stream2", "rtsp://me:***@cam/stream2"),
        ("rtsp://secret@cam/live", "rtsp://***@cam/live"),
        ("rtsp://secret:@[::1]:554", "rtsp://***@[::1]:554"),
        ("me:secret@cam/a", "***"),
        ("rtsp://cam/admin:secret/main", "rtsp://cam/***"),
        ("rtsp://cam/admin/123/main", "rtsp://cam/***"),
        ("rtsp://cam/live/123456", "rtsp://cam/***"),
        ("rtsps://cam:7441/k3Jx9secretQ?enableSrtp", "rtsps://cam:7441/***"),
        ("rtsp://cam/live?loginuse=a&loginpas=secret", "rtsp://cam/live?***"),
        ("rtsp://cam/live?pwd=se&cret", "rtsp://cam/live?***"),
        ("rtsp://cam/user=me&password=secret&channel=1", "rtsp://cam/***"),
    ],
)
def test_masking(url, expected):
    assert masked(url) == expected
    assert has_mask(expected) or expected == "***"


@pytest.mark.parametrize(
    "path",
    [
        *("", "/", "/Streaming/Channels/101", "/cam/realmonitor?channel=1&subtype=0", "/h264Preview_01_sub"),
        *("/axis-media/media.amp?videocodec=h264", "/live/ch00_0", "/profile2/media.smp", "/11"),
    ],
)
def test_the_usual_paths_of_makers_are_shown(path):
    assert masked(f"rtsp://cam:554{path}") == f"rtsp://cam:554{path}"


@pytest.mark.parametrize("scheme", ["http", "rtmp"])
def test_other_streams_are_sent_to_a_restreamer(scheme):
    with pytest.raises(InputError, match="MediaMTX or go2rtc"):
        check_address(f"{scheme}://cam/live")
