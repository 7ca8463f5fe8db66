"""The live cameras: on some a man falls again and again, and on one he lies through the whole run."""

import time
from itertools import pairwise

from benchmarks.chaos.jobs import answer, listed
from bipoco.scoring.falls import RETURN_S
from tests.cameras.footage import noisy
from tests.service.harness import eventually
from tests.video.clips import read_pictures, write_clip

FPS = 15
STANDING_S = 20
RECOVERY_S = 60
LYING = "on-the-floor"
LYING_S = 6


def start(api, server, folder, fall, count):
    pictures = read_pictures(fall)
    clip = write_clip(
        folder / "camera.mp4", pictures[:1] * STANDING_S * FPS + pictures, fps=FPS, options={"g": "15"}
    )
    streams = {
        f"camera-{number}": server.publish(f"camera-{number}", clip, loop=True) for number in range(count)
    }
    down, lying = (
        write_clip(folder / f"{name}.mp4", each, fps=FPS, options={"g": "15"})
        for name, each in (("down", pictures), ("lying", noisy(pictures[-1], LYING_S, FPS)))
    )
    streams[LYING] = server.publish(LYING, down, *[lying] * (86_400 // LYING_S))
    for name in streams:
        api.client.put(f"/v1/cameras/{name}", json={"url": server.url(name)}).raise_for_status()
    eventually(lambda: listed(api, "events", camera=LYING, kind="fall"))
    return streams


def tally(api, receiver, streams):
    """What happened, and the faults. A fall that is shown while nobody watches is missed, and is no fault."""

    def unwatched():
        cameras = answer(api, "/v1/cameras").json()["cameras"]
        return [camera for camera in cameras if camera["status"]["state"] not in ("online", "slow")]

    def events():
        return [event for name in streams for event in listed(api, "events", camera=name, kind="fall")]

    def untold(kind):
        return {event["id"] for event in events()} - {event["id"] for event in receiver.data(f"event.{kind}")}

    def acknowledge_open_falls():
        """That ends them once their cameras are away."""
        still_open = [event for event in events() if event["ended_at"] is None]
        for event in still_open:
            api.client.post(f"{event['links']['self']}/acknowledge").raise_for_status()
        return still_open

    never_back = _remaining(unwatched)
    time.sleep(RETURN_S + 5)  # A fall whose person isn't found again would end by now.
    long_falls = [event for event in events() if event["camera"] == LYING]
    cleared = {
        each["id"]
        for each in receiver.data("event.ended")
        if each["camera"] == LYING and each["kind"] == "fall"
    }
    cleared |= {event["id"] for event in long_falls if event["ended_at"]}
    for stream in streams.values():
        stream.stop()
    left_open = _remaining(acknowledge_open_falls)
    missed = _remaining(lambda: untold("started") | untold("ended"))
    stored = sorted(events(), key=lambda event: (event["camera"], event["started_at"]))
    told = {event["id"] for event in receiver.data("event.") if event["kind"] == "fall"}
    return {"cameras": len(streams), "live_falls": len(stored)}, {
        "cameras_without_a_fall": len(streams.keys() - {event["camera"] for event in stored}),
        "cameras_not_back": never_back,
        "open_fall_cleared": len(cleared),
        "open_fall_doubled": len(long_falls) - 1,
        "events_left_open": left_open,
        "events_lost": len(told - {event["id"] for event in stored}),
        "events_doubled": sum(
            one["camera"] == following["camera"] and following["started_at"] < (one["ended_at"] or "")
            for one, following in pairwise(stored)
        ),
        "event_webhooks_missed": missed,
    }


def _remaining(find):
    """How many are still found after the time that recovery may take."""
    deadline = time.monotonic() + RECOVERY_S
    while (found := find()) and time.monotonic() < deadline:
        time.sleep(1)
    return len(found)
