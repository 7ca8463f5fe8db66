"""The steps that every new job takes: be told from a repeat, get its files, and join the queue."""

import hashlib
import logging
from collections.abc import Iterable
from typing import Annotated

from fastapi import Header, HTTPException
from pydantic import BaseModel

from bipoco_service.context import Caller, pick
from bipoco_service.problems import not_found
from bipoco_store.errors import QueueFullError
from bipoco_store.jobs.job import Idempotency, JobKind, LearnOptions, ListedJob, ScoreJob

log = logging.getLogger(__name__)

IdempotencyKey = Annotated[
    str | None, Header(max_length=255, description="The same request with the same key is the same job.")
]

_LATER_OPTIONS = {"camera", "recorded_at", "aspect", "rotate", "size", "stretches", "rescored_from"}


class _FirstOptions(BaseModel):
    """Stored digests begin with these. Later options count only where they are used, so the digests hold."""

    kind: JobKind
    fps: float | None = None
    profile: str | None = None
    prototype: str | None = None
    time_scale: float = 1.0
    learn_options: LearnOptions = LearnOptions()


class Submission:
    def __init__(self, caller: Caller, job: ListedJob, idempotency_key: str | None) -> None:
        self.gateway, self.job = caller.gateway, job
        self._key_digest = hashlib.sha256(idempotency_key.encode()).hexdigest() if idempotency_key else None
        self._options = b""
        self._profile_document: str | None = None
        self._prototype_key: str | None = None

    def use_profile(self, id_or_name: str) -> None:
        assert isinstance(self.job, ScoreJob)
        profile = pick(self.gateway.profiles.newest_first(self.job.owner), id_or_name, "profile")
        if (document := self.gateway.profiles.document(profile.id)) is None:
            raise not_found("profile")
        self.job.profile, self.job.profile_name, self._profile_document = profile.id, profile.name, document

    def use_prototype(self, id_or_name: str) -> None:
        assert isinstance(self.job, ScoreJob)
        learned = pick(self.gateway.jobs.prototypes(self.job.owner), id_or_name, "prototype")
        self.job.prototype, self.job.prototype_name = learned.id, learned.name
        self._prototype_key = learned.output_key

    def fix_options(self, *others: object) -> None:
        """Note what was asked for, before the camera's settings are added: they may change between tries."""
        first = _FirstOptions.model_validate(self.job, from_attributes=True).model_dump_json()
        later = self.job.model_dump(include=_LATER_OPTIONS, exclude_defaults=True)
        self._options = (first + (repr((later, others)) if later or any(others) else "")).encode()

    def check_room(self) -> None:
        if not self._earlier():
            self.gateway.jobs.require_room(self.job.lane, self.gateway.settings.max_queue)
            self.gateway.files.check()

    def find_repeat(self, file_digests: Iterable[bytes] = ()) -> ListedJob | None:
        if self._key_digest is None:
            return None
        request_digest = hashlib.sha256(self._options + b"".join(file_digests)).hexdigest()
        self.job.idempotency = Idempotency(key_digest=self._key_digest, request_digest=request_digest)
        earlier = self._earlier()
        return earlier and self._require_same(earlier)

    def begin_storing(self) -> None:
        """The job gets its own copy of its profile or prototype, and so finishes even if that is deleted."""
        gateway, job = self.gateway, self.job
        gateway.jobs.announce_files(job)
        if not isinstance(job, ScoreJob):
            return
        if self._prototype_key:
            try:
                gateway.files.copy(self._prototype_key, job.model_key)
            except FileNotFoundError:
                raise not_found("prototype") from None
        if self._profile_document:
            gateway.put_bytes(job.model_key, self._profile_document.encode())

    def queue(self) -> ListedJob:
        gateway, job = self.gateway, self.job
        try:
            # After any other error the job may exist all the same; the announcement takes care of its files.
            accepted = gateway.jobs.submit(job, gateway.settings.max_queue)
        except QueueFullError:
            gateway.files.remove(job.id)
            raise
        if accepted.id != job.id:
            gateway.files.remove(job.id)
            return self._require_same(accepted)
        log.info("Job queued", extra={"job_id": job.id, "owner": job.owner, "size_bytes": job.size_bytes})
        # The camera may have been made private while the file was on its way.
        if (
            isinstance(job, ScoreJob)
            and job.camera
            and gateway.cameras.ensure(job.owner, job.camera).settings.private
        ):
            gateway.trash.remove_early(gateway.jobs.make_private(job.id))
        return accepted

    def _earlier(self) -> ListedJob | None:
        return self.gateway.jobs.find_repeat(self.job.owner, self._key_digest) if self._key_digest else None

    def _require_same(self, earlier: ListedJob) -> ListedJob:
        if earlier.idempotency != self.job.idempotency:
            raise HTTPException(
                422, "This Idempotency-Key was already used for another file or other options."
            )
        return earlier
