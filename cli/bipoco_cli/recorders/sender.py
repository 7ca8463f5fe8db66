"""Send each finished file in a folder once."""

import hashlib
import math
import os
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from bipoco.errors import InputError
from bipoco_cli.console import console, print_error
from bipoco_cli.inputs import printable
from bipoco_cli.recorders.clock import RecorderClock
from bipoco_cli.recorders.folder import RecordedFile, Settling, look_at, recordings_in
from bipoco_cli.recorders.ledger import Ledger, fingerprint
from bipoco_cli.recorders.names import camera_of
from bipoco_service.client import Client, ServiceAwayError, ServiceError
from bipoco_store.settings import ServiceSettings

POLL_S = 1.0
RETRY_S = 5.0
_LONGEST_PAUSE_S = 30
_REFUSED_RETRY_S = 300
_ABOUT_ALL_FILES = (None, 401, 403)
_FORGET_EVERY_S = 24 * 3600
_MAX_CAMERA_LENGTH = 100


@dataclass(frozen=True)
class Choices:
    """Which files to send, and with which options."""

    match: str | None = None
    since: datetime | None = None
    camera: str | None = None
    profile: str | None = None
    aspect: str | None = None
    rotate: int | None = None
    settings: dict[str, Any] | None = None
    """Given to each camera before its first file."""


def send_folder(
    folder: Path, url: str, api_key: str | None, clock: RecorderClock, choices: Choices, *, once: bool
) -> set[RecordedFile]:
    """Returns the files that were refused, and only if `once`."""
    name = hashlib.sha256(os.fsencode(f"{url.rstrip('/')} {folder}")).hexdigest()[:32]
    ledger_path = ServiceSettings().data_dir / "watch" / f"{name}.sqlite"
    with Client(url, api_key) as client, closing(Ledger(ledger_path)) as ledger:
        sender = FolderSender(folder, client, ledger, clock, choices)
        console.print(f"Watching {printable(folder)}", soft_wrap=True)
        (sender.run_once if once else sender.run)()
    return set(sender.refused)


class FolderSender:
    def __init__(
        self, folder: Path, client: Client, ledger: Ledger, clock: RecorderClock, choices: Choices
    ) -> None:
        self._folder, self._client, self._ledger = folder, client, ledger
        self._clock, self._choices = clock, choices
        self._settling = Settling()
        self._forget_at = 0.0
        self._is_away = False
        self._set_up: set[str] = set()
        self.refused: dict[RecordedFile, float] = {}
        """Until when. Bad input waits for a change, or a restart with the option that it needs."""

    def run(self) -> None:
        """For ever, through any outage of the service."""
        while True:
            started = time.monotonic()
            waiting = self._waiting()
            # A month of a dozen cameras is many files. Looking at them gets a tenth of the time.
            pause_s = min(max(POLL_S, 9 * (time.monotonic() - started)), _LONGEST_PAUSE_S)
            try:
                self._send_finished(waiting)
            except ServiceAwayError as error:
                if not self._is_away:
                    console.print(f"Files wait for the service. {error}", style="yellow", soft_wrap=True)
                self._is_away, pause_s = True, RETRY_S
            time.sleep(pause_s)

    def run_once(self) -> None:
        """Until the files that are there now have been sent or refused."""
        paths = {recording.path for recording in self._waiting()}
        while self._send_finished([each for each in self._waiting() if each.path in paths]):
            time.sleep(POLL_S)

    def _waiting(self) -> list[RecordedFile]:
        present = list(recordings_in(self._folder))
        if present and time.time() > self._forget_at:
            self._ledger.forget_removed(present)
            self._forget_at = time.time() + _FORGET_EVERY_S
        self.refused = {each: self.refused[each] for each in present if each in self.refused}
        since_ns = self._choices.since.timestamp() * 1e9 if self._choices.since else -math.inf
        match = self._choices.match
        return [
            recording
            for recording in present
            if recording.mtime_ns > since_ns
            and (match is None or fnmatch(recording.path.name, match))
            and self.refused.get(recording, -math.inf) < time.monotonic()
            and not self._ledger.has(recording)
        ]

    def _send_finished(self, waiting: list[RecordedFile]) -> int:
        """Oldest first, so that a fall can be joined over two files. Returns how many still wait."""
        waiting.sort(key=lambda recording: (recording.mtime_ns, recording.path))
        self._settling.observe(waiting)
        latest = {self._series(recording): recording for recording in waiting}
        unfinished = 0
        for recording in waiting:
            try:
                newest = latest[self._series(recording)]
                finished = self._settling.is_finished(
                    recording, later=None if newest is recording else newest
                )
                # Earlier uploads may have taken minutes.
                if finished and look_at(recording.path) == recording:
                    self._send(recording)
                else:
                    unfinished += 1
            except (InputError, OSError, ServiceError) as error:
                if isinstance(error, ServiceError) and error.status in _ABOUT_ALL_FILES:
                    raise
                if os.path.lexists(recording.path):
                    wait_s = math.inf if isinstance(error, InputError) else _REFUSED_RETRY_S
                    self.refused[recording] = time.monotonic() + wait_s
                    print_error(f"{printable(recording.path)} was not sent: {error}")
        return unfinished

    def _send(self, recording: RecordedFile) -> None:
        content = fingerprint(recording)
        if not self._ledger.has_content(recording, content):
            name = recording.path.relative_to(self._folder.parent).as_posix()
            camera, recorded_at = self._camera(recording), self._clock.start_of(recording.path)
            if self._choices.settings is not None and camera not in self._set_up:
                self._client.update_camera(camera, **self._choices.settings)
                self._set_up.add(camera)
            job = self._client.upload(
                recording.path,
                name=name,
                camera=camera,
                recorded_at=recorded_at,
                profile=self._choices.profile,
                aspect=self._choices.aspect,
                rotate=self._choices.rotate,
                # If we die before the ledger is written, the service knows the file again by this.
                idempotency_key=hashlib.sha256(os.fsencode(f"{camera}/{name}/{content}")).hexdigest(),
            )
            self._is_away = False
            when = recorded_at.isoformat(timespec="seconds") if recorded_at else "time unknown"
            print(f"{printable(Path(name))}: job {job.id}, camera {camera}, {when}", flush=True)
        self._ledger.add(recording, content)
        self.refused.pop(recording, None)

    def _series(self, recording: RecordedFile) -> tuple[str, str]:
        """Files that one writer makes one after another."""
        return self._camera(recording), recording.path.suffix

    def _camera(self, recording: RecordedFile) -> str:
        if self._choices.camera:
            return self._choices.camera
        return printable(Path(camera_of(recording.path, self._folder)))[-_MAX_CAMERA_LENGTH:]
