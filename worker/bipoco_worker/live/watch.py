"""Score one camera's stream on a thread, for as long as its settings and its lease hold."""

import logging
import threading
import time
from functools import cache

from redis import RedisError

from bipoco.errors import BipocoError, InputError
from bipoco.exports.excerpt import still_jpeg
from bipoco.pipeline import VideoScorer
from bipoco.profiles import Profile
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.video.stream import LiveStream, Take
from bipoco_store.backend import Backend
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.status import CONNECTING, Condition, State
from bipoco_worker.live.health import judge
from bipoco_worker.live.keeper import Keeper
from bipoco_worker.live.recorder import Recorder

log = logging.getLogger(__name__)

REPORT_EVERY_S = 2
RETRY_S = 5
STUCK_S = 30

_loading = threading.Lock()
_shared_scorer = cache(VideoScorer)


class Watch:
    def __init__(self, backend: Backend, camera: Camera) -> None:
        self._backend = backend
        self.camera = camera
        self._max_lag_s = backend.settings.camera_max_lag_s
        self._profile_id = self._find_profile()
        self._profile_warnings: list[str] = []
        self._keeper = Keeper(backend, camera)
        self._stream: LiveStream | None = None
        self._recorder: Recorder | None = None
        self._failure: str | None = None
        self._reported, self._reported_at = CONNECTING, -float("inf")
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def has_open_event(self) -> bool:
        recorder = self._recorder
        return recorder is not None and recorder.has_open_event

    @property
    def is_outdated(self) -> bool:
        """Its profile's name has passed to a new profile."""
        return self._profile_id != self._find_profile()

    @property
    def is_stuck(self) -> bool:
        stream = self._stream
        return stream is not None and stream.status.lag_s > 0 and self._lag_s() > self._max_lag_s + STUCK_S

    def stop(self) -> None:
        """What is in hand is still scored and stored."""
        self._stopping.set()
        if stream := self._stream:
            stream.close()

    def join(self, deadline: float) -> None:
        self._thread.join(max(0, deadline - time.monotonic()))
        self._keeper.join(deadline)

    def report(self) -> None:
        condition = self._condition()
        if (
            condition.state is not self._reported.state
            or time.monotonic() - self._reported_at > REPORT_EVERY_S
        ):
            self._reported, self._reported_at = condition, time.monotonic()
            self._keeper.report(condition)

    def still(self, width: int | None, skeletons: bool) -> bytes | None:
        if (recorder := self._recorder) is None:
            return None
        moment, take = recorder.latest, recorder.take
        frame, tracks = (
            (moment.frame, moment.tracks) if moment and skeletons else (take.latest, ScoredTracks.empty())
        )
        return still_jpeg(None if self.camera.settings.private else frame, tracks, take.size, width)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch()
            except RedisError:
                pass
            except BipocoError as error:
                self._failure = str(error)
            except Exception as error:
                log.exception("Watching failed", extra={"camera_id": self.camera.id})
                self._failure = (
                    f"The worker met an internal error ({type(error).__name__}); its log has the details."
                )
            self._stream = None
            self._stopping.wait(RETRY_S)
        self._keeper.report(None)

    def _watch(self) -> None:
        with _loading:
            scorer = _shared_scorer()
        settings, limits = self.camera.settings, self._backend.settings.video_limits
        document = self._profile_id and self._backend.profiles.document(self._profile_id)
        if settings.profile and not document:
            self._profile_warnings = ["The profile is not in use: it has been deleted."]
        url, rotate = settings.url or "", settings.rotate or 0
        self._stream = LiveStream(
            url, aspect=settings.aspect, rotate=rotate, limits=limits, max_lag_s=self._max_lag_s
        )
        with self._stream:
            if self._stopping.is_set():
                return
            for take in self._stream:
                self._recorder = Recorder(self._keeper, take)
                try:
                    self._score(scorer, self._recorder, self._usable_profile(scorer, document, take))
                finally:
                    self._recorder.finish()
                    self._recorder = None

    def _score(self, scorer: VideoScorer, recorder: Recorder, profile: Profile | None) -> None:
        rules = self.camera.settings.rules
        for settled in scorer.stream(recorder.frames(), recorder.take.size, profile=profile, rules=rules):
            recorder.note(settled)
            self._failure = None

    def _usable_profile(self, scorer: VideoScorer, document: str | None, take: Take) -> Profile | None:
        """A camera is better watched without its profile than not at all."""
        if not document:
            return None
        try:
            profile = Profile.from_json(document)
            profile.adjuster(scorer.model, take.size)
        except InputError as error:
            self._profile_warnings = [f"The profile is not in use. {error}"]
            return None
        self._profile_warnings = profile.doubts(scorer.model)
        return profile

    def _find_profile(self) -> str | None:
        if (wanted := self.camera.settings.profile) is None:
            return None
        profiles = self._backend.profiles.newest_first(self.camera.owner)
        return next((each.id for each in profiles if wanted in (each.id, each.name)), None)

    def _lag_s(self) -> float:
        if (recorder := self._recorder) is None:
            return 0
        return time.time() - recorder.take.wall_time(recorder.scored_s)

    def _condition(self) -> Condition:
        stream, recorder = self._stream, self._recorder
        if self._failure:
            return Condition(state=State.OFFLINE, reason=self._failure)
        if stream is None:
            return CONNECTING
        status = stream.status
        if not status.connected or recorder is None:
            state = State.OFFLINE if status.failed else State.CONNECTING
            return Condition(state=state, reason=status.reason or CONNECTING.reason)
        was_slow = self._reported.state is State.SLOW
        condition = judge(
            status, recorder.scored_s, self._lag_s(), max_lag_s=self._max_lag_s, was_slow=was_slow
        )
        warnings = [condition.warning, *self._profile_warnings, *recorder.take.warnings]
        condition.warning = " ".join(filter(None, warnings)) or None
        condition.width, condition.height = recorder.take.size
        return condition
