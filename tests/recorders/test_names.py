"""Paths as recorders write them."""

from pathlib import PurePath

import pytest

from bipoco_cli.recorders.names import DateOrder, camera_of, read_stamp

LOCAL = "2026-03-14T14:05:09"


@pytest.mark.parametrize(
    ("path", "time"),
    [
        ("0001.mp4", None),
        ("2026-03-14/0001.mp4", None),
        ("2026-03-14_0001.mp4", None),
        ("00010000123000000.mp4", None),
        ("2026-13-14_14-05-09.mp4", None),
        ("2026-03-14_14-05-09.mp4", LOCAL),
        ("2026-03-14T14:05:09.mkv", LOCAL),
        ("cam1-20260314-140509-0001.ts", LOCAL),
        ("2026-3-14-14-05-09.mp4", LOCAL),
        ("2026-03-14 at 2.05.09\N{NARROW NO-BREAK SPACE}PM.mov", LOCAL),
        ("2026-03-14_14h05m09s.mp4", LOCAL),
        ("2026-03-14_14-05.mp4", "2026-03-14T14:05:00"),
        ("2026-03-14_14-05-09-250000.mp4", f"{LOCAL}.250000"),  # MediaMTX
        ("192.168.1.64_01_20260314140509250.mp4", f"{LOCAL}.250000"),  # Hikvision
        ("NVR_ch1_main_20260314140509_20260314141000.dav", LOCAL),  # Dahua
        ("2026-03-14/001/dav/14/14.05.09-14.10.00[R][0@0][0].dav", LOCAL),
        ("RecM01_20260314_140509_140530_6732808_2F4A1C.mp4", LOCAL),  # Reolink
        ("2026/03/13/Front_00_20260314140509.mp4", LOCAL),
        ("Camera1/2026-03-14/14-05-09.mp4", LOCAL),  # motionEye
        ("2020-01-01/Camera1/2026/03/14/140509.mp4", LOCAL),
        ("Front Door - 3-14-2026, 2.05.09pm.mp4", LOCAL),  # UniFi
        ("Front Door - 3-14-2026, 12.05.09am.mp4", "2026-03-14T00:05:09"),
        ("G4 3-14-2026, 14.05.09 GMT+1 - 3-14-2026, 14.06.00 GMT+1.mp4", f"{LOCAL}+01:00"),
        ("Door - 2026-03-14 - 14.05.09-0500.mp4", f"{LOCAL}-05:00"),
        ("2026-03-14T14-05-09+05:30.mp4", f"{LOCAL}+05:30"),
        ("14.03.2026 14-05-09.avi", LOCAL),
        ("14032026_140509.avi", LOCAL),
        ("Cam1.20260314_140509Z.mp4", f"{LOCAL}+00:00"),  # Blue Iris
        ("20260314_140509_Zufahrt.mp4", LOCAL),
        ("2026-03-14/14/hall/05.09.mp4", f"{LOCAL}+00:00"),  # Frigate
        ("1773497109-1773497130.mp4", f"{LOCAL}+00:00"),  # Tapo
        ("2026031422/05M09S_1773497109.mp4", f"{LOCAL}+00:00"),  # Xiaomi
        ("2026Y03M14D14H/05M09S60.mp4", LOCAL),  # Yi
        ("record/20260314/14/05.mp4", "2026-03-14T14:05:00"),  # Wyze
    ],
)
def test_the_start_is_read_from_the_path(path, time):
    stamp = read_stamp(PurePath("/nas", path))
    assert (stamp and [each.isoformat() for each in stamp.readings]) == (time and [time])


@pytest.mark.parametrize(
    ("order", "months"), [(None, [3, 4]), (DateOrder.DAY_FIRST, [4]), (DateOrder.MONTH_FIRST, [3])]
)
def test_day_and_month_are_not_guessed(order, months):
    assert [each.month for each in read_stamp(PurePath("03-04-2026 14.05.09.mp4"), order).readings] == months


@pytest.mark.parametrize(
    ("watched", "path", "camera"),
    [
        ("/nas/hall", "0001.mp4", "hall"),
        ("/nas/hall/2026-03-14", "14/0001.mp4", "hall"),
        ("/nas/2026-03-14/export/7", "0001.mp4", "7"),
        ("/nas", "Front Door/0001.mp4", "Front Door"),
        ("/nas", "1/0001.mp4", "1"),
        ("/nas", "2012/0001.mp4", "2012"),
        ("/nas", "east/hall/0001.mp4", "east-hall"),
        ("/nas", "hall/2026/03/14/a.mp4", "hall"),
        ("/nas", "hall/20260314PM/a.mp4", "hall"),
        ("/nas", "2026-03-14/14/hall/05.09.mp4", "hall"),
        ("/events", "3/2026-03-14/1234/1234-video.mp4", "3"),
        ("/events/3", "2026-03-14/1235/1235-video.mp4", "3"),
        ("/nas", "4K03/2026-03-14/002/dav/14/a.dav", "4K03-002"),
    ],
)
def test_the_camera_is_the_folder_that_is_no_date(watched, path, camera):
    assert camera_of(PurePath(watched, path), PurePath(watched)) == camera
