"""Ask a camera's watcher for a picture. It travels by publish and subscribe, so Redis never stores it."""

import time
from collections.abc import Callable, Collection

from pydantic import BaseModel, Field
from redis import Redis

from bipoco_store.cameras import keys
from bipoco_store.record import new_id

PATIENCE_S = 5


class StillRequest(BaseModel):
    camera: str
    revision: str
    """A watcher that still has older settings, perhaps without privacy, gives no picture."""

    width: int | None
    skeletons: bool
    reply_to: str = Field(default_factory=lambda: f"bipoco:still:{new_id()}")


def ask_for_still(redis: Redis, request: StillRequest) -> bytes | None:
    deadline = time.monotonic() + PATIENCE_S
    with redis.pubsub() as replies:
        replies.subscribe(request.reply_to)
        while (left_s := deadline - time.monotonic()) > 0:
            if (message := replies.get_message(timeout=left_s)) is None:
                continue
            if message["type"] == "message":
                return message["data"] or None
            if not redis.publish(keys.still_requests(request.camera), request.model_dump_json()):
                break
    return None


def answer_stills(
    redis: Redis, cameras: Callable[[], Collection[str]], draw: Callable[[StillRequest], bytes | None]
) -> None:
    """Answer for the cameras held at each moment, until Redis fails."""
    listening: set[str] = set()
    with redis.pubsub(ignore_subscribe_messages=True) as requests:
        while True:
            wanted = {keys.still_requests(camera) for camera in cameras()}
            if wanted - listening:
                requests.subscribe(*wanted - listening)
            if listening - wanted:
                requests.unsubscribe(*listening - wanted)  # type: ignore[no-untyped-call]
            listening = wanted
            if message := requests.get_message(timeout=0.2):
                request = StillRequest.model_validate_json(message["data"])
                redis.publish(request.reply_to, draw(request) or b"")
