"""Keep a camera's lessons in step with its verdicts, and its muted events with its lessons."""

from bipoco_store.cameras.camera import Camera
from bipoco_store.events import keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import StoredEvent, Verdict
from bipoco_store.events.lessons import Lesson, lesson_from, muting
from bipoco_store.events.live import LiveEvents

UNDO_S = 24 * 3600
"""For this long, changing a verdict back mutes again what the change unmuted."""


class Teaching(LiveEvents):
    def lessons(self, camera: Camera) -> list[tuple[Lesson, int]]:
        """Newest first, each with the number of events that it has muted."""
        lessons = map(Lesson.load, self._redis.hvals(keys.lessons(camera.id)))
        return [
            (lesson, self._redis.zcard(keys.muted_by(lesson.id)))
            for lesson in sorted(lessons, key=lambda lesson: lesson.created_at, reverse=True)
        ]

    def forget(self, camera: Camera, lesson_id: str) -> None:
        """Drop the lesson and unmute what it muted. The verdict stays."""
        self._edit(lambda edits: _forget(edits, camera.id, lesson_id))

    def turn_lessons(self, camera: Camera, degrees: int) -> None:
        """The camera's picture has been turned clockwise."""

        def change(edits: Edits) -> None:
            for lesson in edits.lessons(camera.id):
                _store(edits, camera.id, lesson.turned(degrees))

        self._edit(change)

    def on_judged(self, edits: Edits, event: StoredEvent, verdict: Verdict | None) -> None:
        """`event` still has its old verdict. This may change it, and the caller then stores it."""
        if (camera_id := event.camera_id) is None:
            return
        if verdict is Verdict.FALSE:
            self.on_acknowledged(edits, event)
        if event.verdict is Verdict.FALSE:
            _forget(edits, camera_id, event.id)
        if verdict is Verdict.REAL and event.muted:
            _note_unmuted(edits, event.muted.lesson, event)
            event.muted = None
        if event.verdict is Verdict.REAL:
            lessons = edits.lessons(camera_id)
            once_muting = [
                each for each in lessons if self._redis.zscore(_unmuted(each.id), event.id) is not None
            ]
            event.muted = muting(event.strongest, once_muting)
        if verdict is Verdict.FALSE and (
            lesson := lesson_from(event.id, event.strongest, edits.transaction.now)
        ):
            _store(edits, camera_id, lesson)
            for other in edits.members(_unmuted(lesson.id)):
                if other.verdict is not Verdict.REAL:
                    other.muted = other.muted or muting(other.strongest, [lesson])
                    edits.put(other)


def _store(edits: Edits, camera_id: str, lesson: Lesson) -> None:
    edits.transaction.write.hset(keys.lessons(camera_id), lesson.id, lesson.model_dump_json())


def _forget(edits: Edits, camera_id: str, lesson_id: str) -> None:
    others = [lesson for lesson in edits.lessons(camera_id) if lesson.id != lesson_id]
    for event in edits.members(keys.muted_by(lesson_id)):
        _note_unmuted(edits, lesson_id, event)
        event.muted = muting(event.strongest, (lesson for lesson in others if lesson.id != event.id))
        edits.put(event)
    edits.transaction.write.hdel(keys.lessons(camera_id), lesson_id)


def _note_unmuted(edits: Edits, lesson_id: str, event: StoredEvent) -> None:
    edits.transaction.write.zadd(_unmuted(lesson_id), {event.id: 0})
    edits.transaction.write.expire(_unmuted(lesson_id), UNDO_S)


def _unmuted(lesson_id: str) -> str:
    return f"bipoco:events:unmuted-from:{lesson_id}"
