"""Score one camera's stream on a thread, for as long as its settings and its lease hold."""

import logging
import math
import threading
import time
from contextlib import closing
from functools import cache

from redis import RedisError

from bipoco.errors import BipocoError, InputError
from bipoco.exports.excerpt import still_jpeg
from bipoco.live import LiveScorer
from bipoco.pipeline import VideoScorer
from bipoco.profiles import Profile
from bipoco.profiles.live_sample import MinuteSampler
from bipoco.results.carryover import NOTHING_CARRIED
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.scorer import Settled
from bipoco.video.blindness import Blindness, ViewMonitor
from bipoco.video.stream import LiveSegment, LiveStream, Trust
from bipoco_store.backend import Backend
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.memory import CameraMemory, place_of
from bipoco_store.cameras.status import CONNECTING, CameraCondition, State
from bipoco_worker.live.health import judge, judge_unconnected
from bipoco_worker.live.recorder import RECORD_EVERY_S, EventRecorder
from bipoco_worker.live.sharing import Share
from bipoco_worker.live.writer import CameraWriter

log = logging.getLogger(__name__)

REPORT_EVERY_S = 2
RETRY_S = 5
STUCK_S = 30
HANDOVER_S = 3
"""How long a watch waits for the one before it to store what it had in hand."""

ORPHANED_S = 30
"""Another worker may store an event after this one took over. Unchanged for so long, it is nobody's."""

_loading = threading.Lock()
_shared_scorer = cache(VideoScorer)


class Watch:
    def __init__(self, backend: Backend, camera: Camera, share: Share, before: "Watch | None") -> None:
        self._backend = backend
        self.camera, self.share = camera, share
        self._before = before
        self._max_lag_s = backend.settings.camera_max_lag_s
        self._profile_id = self._find_profile()
        self._profile_warnings: list[str] = []
        self._writer = CameraWriter(backend, camera)
        self._memory = backend.cameras.memory(camera)
        self._monitor = ViewMonitor(self._memory.view, self._memory.blind)
        self._stream: LiveStream | None = None
        self._live: LiveScorer | None = None
        self._recorder: EventRecorder | None = None
        self._failure: str | None = None
        self._reported, self._reported_at = CONNECTING, -math.inf
        self._kept, self._kept_at = NOTHING_CARRIED, -math.inf
        self._swept_at = time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def event_ids(self) -> list[str | None]:
        """Of the events that it has in hand."""
        live, recorder = self._live, self._recorder
        falls = live.carryover.falls if live else []
        return [*(fall.event_id for fall in falls), *(recorder.event_ids if recorder else [])]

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
        self._writer.join(deadline)

    def report(self) -> None:
        condition = self._condition()
        if (
            condition.state is not self._reported.state
            or time.monotonic() - self._reported_at > REPORT_EVERY_S
        ):
            self._reported, self._reported_at = condition, time.monotonic()
            self._writer.report(condition)
            self._remember_view()
        if self._live and time.monotonic() - self._swept_at > ORPHANED_S:
            self._swept_at = time.monotonic()
            self._writer.end_orphans(self.event_ids, time.time() - ORPHANED_S - self._max_lag_s)

    def still(self, width: int | None, skeletons: bool) -> bytes | None:
        if (recorder := self._recorder) is None:
            return None
        moment, segment = recorder.latest, recorder.segment
        frame, tracks = (
            (moment.frame, moment.tracks) if moment and skeletons else (segment.latest, ScoredTracks.empty())
        )
        return still_jpeg(None if self.camera.settings.private else frame, tracks, segment.size, width)

    def _run(self) -> None:
        if self._before:
            self._before.join(time.monotonic() + HANDOVER_S)
            self._before = None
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
        self._writer.finish()

    def _watch(self) -> None:
        with _loading:
            scorer = _shared_scorer()
        settings, limits = self.camera.settings, self._backend.settings.video_limits
        document = self._profile_id and self._backend.profiles.document(self._profile_id)
        if settings.profile and not document:
            self._profile_warnings = ["The profile is not in use: it has been deleted."]
        if self._live:  # This watch has failed before, and knows more than the store.
            carried, seen_at = self._live.carryover, self._live.seen_at
        else:
            stored = self._backend.events.carryover(self.camera)
            carried, seen_at = stored.carryover, stored.seen_at
            self._writer.end_orphans([fall.event_id for fall in carried.falls], math.inf)
        self._stream = stream = LiveStream(
            settings.url or "",
            aspect=settings.aspect,
            rotate=settings.rotate or 0,
            limits=limits,
            max_lag_s=self._max_lag_s,
            trust=self._trust(),
            on_caught_up=self.share.end_turn,
        )
        self._live, self._kept = LiveScorer(scorer, stream, self._monitor, carried, seen_at), carried
        with stream:
            if self._stopping.is_set():
                return
            for segment in stream:
                profile = self._usable_profile(scorer, document, segment)
                self._score(self._live, segment, profile, MinuteSampler(scorer.model, segment.size))

    def _score(
        self, live: LiveScorer, segment: LiveSegment, profile: Profile | None, sampler: MinuteSampler
    ) -> None:
        carried_ids = [fall.event_id or "" for fall in live.carryover.falls]
        ended = self._writer.ended(carried_ids)
        self._recorder = recorder = EventRecorder(self._writer, segment, carried_ids)
        rules = self.camera.settings.rules
        try:
            with closing(self.share.paced(recorder.frames())) as frames:
                for settled, updates in live.score(
                    segment, frames, profile=profile, rules=rules, ended=ended
                ):
                    self._keep_carryover(live, RECORD_EVERY_S)  # First, so that no stored fall lacks it.
                    recorder.note(settled, updates)
                    self._sample(sampler, settled, recorder)
                    self._failure = None
        finally:
            self._keep_carryover(live, 0)
            recorder.finish(live.finish())
            self._writer.keep_minute(sampler.pack(segment.wall_time(0)))
            self._recorder = None

    def _sample(self, sampler: MinuteSampler, settled: Settled, recorder: EventRecorder) -> None:
        """For a profile. What a blind camera shows is not its view."""
        if self._blindness():
            sampler.skip(recorder.scored_s)
        else:
            sampler.add(settled.tracks, recorder.scored_s)
        if sampler.is_full:
            self._writer.keep_minute(sampler.pack(recorder.segment.wall_time(0)))

    def _keep_carryover(self, live: LiveScorer, every_s: float) -> None:
        latest, now = live.carryover, time.monotonic()
        has_news = [each.event_id for each in latest.falls] != [each.event_id for each in self._kept.falls]
        if has_news or (latest != self._kept and now - self._kept_at >= every_s):
            self._kept, self._kept_at = latest, now
            self._writer.keep_carryover(latest, live.seen_at)

    def _trust(self) -> Trust:
        place, known = place_of(self.camera.settings.url or ""), self._memory.certificates

        def keep(certificate: str) -> None:
            known[place] = certificate
            self._writer.remember("certificate", lambda memory: memory.certificates.update(known))

        return Trust(known.get(place), keep)

    def _blindness(self) -> Blindness | None:
        return self._monitor.fault if self._monitor.fault_s >= self._backend.settings.camera_blind_s else None

    def _remember_view(self) -> None:
        view, blind = self._monitor.view, self._blindness()

        def learn(memory: CameraMemory) -> None:
            memory.view, memory.blind = view, blind

        if (view, blind) != (self._memory.view, self._memory.blind):
            learn(self._memory)
            self._writer.remember("view", learn)

    def _usable_profile(
        self, scorer: VideoScorer, document: str | None, segment: LiveSegment
    ) -> Profile | None:
        """A camera is better watched without its profile than not at all."""
        if not document:
            return None
        try:
            profile = Profile.from_json(document)
            profile.adjuster(scorer.model, segment.size)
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
        return time.time() - recorder.segment.wall_time(recorder.scored_s)

    def _condition(self) -> CameraCondition:
        stream, recorder = self._stream, self._recorder
        if self._failure:
            return CameraCondition(state=State.OFFLINE, reason=self._failure)
        if stream is None:
            return CONNECTING
        status = stream.status
        if not status.connected or recorder is None:
            return judge_unconnected(status)
        condition = judge(
            status,
            recorder.scored_s,
            self._lag_s(),
            max_lag_s=self._max_lag_s,
            was_slow=self._reported.state is State.SLOW,
            moving_fps=self._monitor.moving_fps,
            blind=self._blindness(),
        )
        warnings = [condition.warning, *self._profile_warnings, *recorder.segment.warnings]
        warnings += self._live.warnings if self._live else []
        condition.warning = " ".join(filter(None, warnings)) or None
        condition.width, condition.height = recorder.segment.size
        return condition
