"""Set, read and delete cameras, and keep their status."""

from collections.abc import Callable, Iterable
from functools import partial

from redis import Redis
from redis.utils import str_if_bytes

from bipoco_store.cameras import keys
from bipoco_store.cameras.camera import (
    Camera,
    CameraSettings,
    camera_id,
    pictures_folder,
)
from bipoco_store.cameras.leases import RECONNECT_GRACE_S
from bipoco_store.cameras.memory import CameraMemory
from bipoco_store.cameras.sample import drop_sample
from bipoco_store.cameras.scores import drop_scores
from bipoco_store.cameras.status import (
    CONNECT_GRACE_S,
    CONNECTING,
    STATUS_LASTS_S,
    CameraCondition,
    CameraStatus,
    State,
)
from bipoco_store.connection import redis_time
from bipoco_store.events import keys as event_keys
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.keys import UNERASED
from bipoco_store.processes.awake_clock import AwakeClock
from bipoco_store.record import new_id
from bipoco_store.report.outages import note_outage


class CameraStore:
    def __init__(self, redis: Redis, offline_after_s: float) -> None:
        self._redis = redis
        self._offline_after_s = offline_after_s
        self._clock = AwakeClock()
        self._silent_since: dict[str, float] = {}

    def get(self, owner: str, name: str) -> Camera | None:
        return self.by_id(camera_id(owner, name))

    def by_id(self, wanted: str) -> Camera | None:
        return next(iter(self._load([wanted])), None)

    def of_owner(self, owner: str) -> list[Camera]:
        cameras = self._load(self._redis.smembers(keys.of_owner(owner)))
        return sorted(cameras, key=lambda camera: camera.name.casefold())

    def watched(self) -> list[Camera]:
        """Every owner's cameras that have an address."""
        return self._load(self._redis.hkeys(keys.WATCHED))

    def ensure(self, owner: str, name: str) -> Camera:
        return self.put(owner, name, lambda before: before or CameraSettings())

    def put(self, owner: str, name: str, settle: Callable[[CameraSettings | None], CameraSettings]) -> Camera:
        """`settle` makes the new settings from those that are stored, if any.

        Saving the same settings changes nothing, but an offline camera is tried again at once.
        """

        def change(transaction: Transaction) -> Camera:
            before, status = _read(transaction, camera_id(owner, name))
            camera = Camera(owner=owner, name=name, settings=settle(before.settings if before else None))
            if (
                before
                and before.settings == camera.settings
                and not (status and status.state is State.OFFLINE)
            ):
                return before
            self._write_camera(transaction, camera, status)
            old, new = before.settings if before else camera.settings, camera.settings
            if (old.url, old.rotate or 0) != (new.url, new.rotate or 0):
                _change_memory(transaction, camera, CameraMemory.forget_view)
                drop_sample(transaction, camera)
            if old.url not in (None, new.url):
                transaction.write.sadd(UNERASED, new_id())
            if camera.settings.private and not (before and before.settings.private):
                transaction.abandon_files(pictures_folder(camera.id))
            return camera

        return transact(self._redis, change)

    def delete(self, camera: Camera) -> None:
        """Its events stay."""

        def change(transaction: Transaction) -> None:
            drop_scores(transaction, camera.id)
            drop_sample(transaction, camera)
            _stop_watching(transaction, camera)
            transaction.write.delete(
                keys.camera(camera.id), keys.memory(camera.id), event_keys.lessons(camera.id)
            )
            transaction.write.srem(keys.of_owner(camera.owner), camera.id)
            transaction.write.sadd(UNERASED, new_id())

        transact(self._redis, change)

    def status(self, camera: Camera) -> CameraStatus:
        stored = self._redis.get(keys.status(camera.id))
        if stored is None:
            return CameraStatus(state=State.UPLOADS, reason="The camera has no address.")
        return CameraStatus.load(stored).as_of(redis_time(self._redis))

    def memory(self, camera: Camera) -> CameraMemory:
        stored = self._redis.get(keys.memory(camera.id))
        return CameraMemory.load(stored) if stored else CameraMemory()

    def remember(
        self, camera: Camera, learn: Callable[[CameraMemory], None], *, restart: bool = False
    ) -> None:
        """`learn` changes the memory in place. With `restart`, the camera's watcher starts afresh on it.

        Without, it comes from a watcher, and is ignored if the camera's settings have changed since.
        """

        def change(transaction: Transaction) -> None:
            current, status = _read(transaction, camera.id)
            if current and (restart or current.revision == camera.revision):
                _change_memory(transaction, current, learn)
                if restart:
                    self._write_camera(transaction, current.model_copy(update={"revision": new_id()}), status)

        transact(self._redis, change)

    def report(self, camera: Camera, condition: CameraCondition) -> None:
        """Ignored if the camera's settings have changed since."""

        def change(transaction: Transaction) -> None:
            current, status = _read(transaction, camera.id)
            if current and current.revision == camera.revision:
                self._write_status(transaction, camera, status, condition)

        transact(self._redis, change)

    def announce_unwatched(self) -> list[Camera]:
        """The cameras whose watcher has been silent for longer than a takeover lasts. Each is one alert."""

        def is_silent(status: CameraStatus, now: float) -> bool:
            return now - status.reported_at > CONNECT_GRACE_S

        def change(camera: Camera, transaction: Transaction) -> None:
            _, status = _read(transaction, camera.id)
            if status and is_silent(status, transaction.now) and status.announced_online is not False:
                silent = status.unwatched().model_copy(update={"announced_online": False})
                _store_status(transaction, camera, status, silent)

        watched, now = self._redis.hkeys(keys.WATCHED), redis_time(self._redis)
        statuses = self._redis.mget([keys.status(str_if_bytes(each)) for each in watched]) if watched else []
        silent = [
            str_if_bytes(each)
            for each, stored in zip(watched, statuses, strict=True)
            if stored and is_silent(CameraStatus.load(stored), now)
        ]
        awake_s = self._clock.read()
        self._silent_since = {each: self._silent_since.get(each, awake_s) for each in silent}
        cameras = self._load(
            each for each in silent if awake_s - self._silent_since[each] >= RECONNECT_GRACE_S
        )
        for camera in cameras:
            transact(self._redis, partial(change, camera))
        return cameras

    def _write_camera(self, transaction: Transaction, camera: Camera, status: CameraStatus | None) -> None:
        transaction.write.set(keys.camera(camera.id), camera.model_dump_json())
        transaction.write.sadd(keys.of_owner(camera.owner), camera.id)
        if camera.settings.url:
            transaction.write.hset(keys.WATCHED, camera.id, camera.revision)
            self._write_status(transaction, camera, status, CONNECTING)
        else:
            _stop_watching(transaction, camera)

    def _write_status(
        self,
        transaction: Transaction,
        camera: Camera,
        before: CameraStatus | None,
        condition: CameraCondition,
    ) -> None:
        before = before or CameraStatus(state=State.CONNECTING)
        after = before.after(condition, transaction.now, self._offline_after_s)
        _store_status(transaction, camera, before, after)

    def _load(self, camera_ids: Iterable[bytes | str]) -> list[Camera]:
        names = [keys.camera(str_if_bytes(each)) for each in camera_ids]
        return [Camera.load(stored) for stored in (self._redis.mget(names) if names else []) if stored]


def _read(transaction: Transaction, wanted: str) -> tuple[Camera | None, CameraStatus | None]:
    camera, status = (transaction.watch(key).get(key) for key in (keys.camera(wanted), keys.status(wanted)))
    return Camera.load(camera) if camera else None, CameraStatus.load(status) if status else None


def _change_memory(transaction: Transaction, camera: Camera, learn: Callable[[CameraMemory], None]) -> None:
    stored = transaction.watch(keys.memory(camera.id)).get(keys.memory(camera.id))
    memory = CameraMemory.load(stored) if stored else CameraMemory()
    had_view = memory.view is not None
    learn(memory)
    if had_view and memory.view is None:
        drop_sample(transaction, camera)
    transaction.write.set(keys.memory(camera.id), memory.model_dump_json())


def _store_status(
    transaction: Transaction, camera: Camera, before: CameraStatus, after: CameraStatus
) -> None:
    note_outage(transaction, camera, before, after, STATUS_LASTS_S)
    transaction.write.set(keys.status(camera.id), after.model_dump_json())
    if after.announced_online != before.announced_online:
        notice = Notice(
            type=NoticeType.CAMERA_ONLINE if after.online else NoticeType.CAMERA_OFFLINE,
            owner=camera.owner,
            camera=camera.name,
            reason=after.reason,
            first=after.online and before.announced_online is None,
        )
        announce(transaction, notice)


def _stop_watching(transaction: Transaction, camera: Camera) -> None:
    if status := _read(transaction, camera.id)[1]:
        note_outage(transaction, camera, status, None, STATUS_LASTS_S)
    transaction.write.hdel(keys.WATCHED, camera.id)
    transaction.write.hdel(keys.LEASES, camera.id)
    transaction.write.hdel(keys.COSTS, camera.id)
    transaction.write.delete(keys.status(camera.id), keys.carryover(camera.id))
