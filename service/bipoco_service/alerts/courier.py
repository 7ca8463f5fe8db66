"""Carry one receiver's alerts to it, on the gateway that holds its lease."""

import logging
import threading
import time
from dataclasses import dataclass

from redis import RedisError

from bipoco_service.alerts.alert import Alert
from bipoco_service.alerts.receiver import DeliveryError, NotYet, PartlyDelivered, Receiver
from bipoco_store.alerts.mailbox import Letter, Outcome
from bipoco_store.connection import redis_time

log = logging.getLogger(__name__)

WAIT_S = 1.0

RETRY_PAUSES_S = (1, 2, 5, 10, 30)
"""After each failure in a row; the last repeats. They never hold up an alert's first try."""

GIVE_UP_S = 2 * 24 * 3600
"""Outlasts a weekend, and is shorter than the outbox keeps a notice."""

LONGEST_PARTIAL_PAUSE_S = 600
"""The target that fails beside working ones is most likely wrong for good."""

PROBLEM = "problem"


@dataclass
class _Waiting:
    letter: Letter
    tries: int = 0
    tried_at: float = 0
    not_before: float = 0

    is_partly_delivered: bool = False
    """It then holds up nothing, and is retried at its own pace."""


class Courier:
    def __init__(self, receiver: Receiver, stopping: threading.Event) -> None:
        self._receiver, self._mailbox, self._stopping = receiver, receiver.mailbox, stopping
        self._names = {"receiver": receiver.name, "owner": receiver.owner}
        self._is_ours = threading.Event()
        self._waiting: dict[str, _Waiting] = {}
        self._failures = 0
        self._retry_at = 0.0
        self._problem: str | None = None

    def keep_lease(self) -> None:
        """On a thread of its own, since a delivery can take longer than the lease lasts."""
        while not self._stopping.is_set():
            try:
                is_ours = self._mailbox.hold()
            except RedisError:
                is_ours = False
            (self._is_ours.set if is_ours else self._is_ours.clear)()
            self._stopping.wait(min(WAIT_S, self._receiver.gateway.settings.lease_s / 3))

    def run(self) -> None:
        while not self._stopping.is_set():
            if self._is_ours.wait(WAIT_S):
                try:
                    self._serve()
                except RedisError:  # The upkeep logs an outage.
                    self._stopping.wait(WAIT_S)
                except Exception:
                    log.exception("Alerts failed", extra=self._names)
                    self._stopping.wait(RETRY_PAUSES_S[-1])

    def _serve(self) -> None:
        self._mailbox.open()
        self._waiting, latest, was_busy = {}, "0", True
        self._problem = self._mailbox.recall(PROBLEM)
        try:
            while self._is_ours.is_set() and not self._stopping.is_set():
                for letter in self._mailbox.collect(latest, 0 if was_busy else WAIT_S):
                    latest = letter.id
                    if self._receiver.wants(letter.notice):
                        self._waiting[letter.id] = _Waiting(letter)
                    else:
                        self._mailbox.discard(letter)
                if waiting := self._next():
                    self._try(waiting)
                else:
                    self._tend()
                was_busy = waiting is not None
        finally:
            self._receiver.close()

    def _next(self) -> _Waiting | None:
        """One event's alerts keep their order, as do one camera's outages. Else nothing waits in line."""
        firsts: dict[tuple[str | None, ...], _Waiting] = {}
        for each in self._waiting.values():
            notice = each.letter.notice
            line = (
                (each.letter.id,) if each.is_partly_delivered else (notice.camera, notice.event, notice.job)
            )
            firsts.setdefault(line, each)
        now = time.monotonic()
        return min(
            (each for each in firsts.values() if now >= self._due_at(each)), key=self._rank, default=None
        )

    def _due_at(self, waiting: _Waiting) -> float:
        return self._retry_at if waiting.tries and not waiting.is_partly_delivered else waiting.not_before

    def _rank(self, waiting: _Waiting) -> tuple[bool, int, float]:
        """Falls go first. While the receiver fails, retries take turns, in case one alert is the cause."""
        priority = 0 if waiting.tries and self._failures else waiting.letter.notice.priority
        return waiting.is_partly_delivered, -priority, waiting.tried_at

    def _try(self, waiting: _Waiting) -> None:
        letter, gateway = waiting.letter, self._receiver.gateway
        try:
            if redis_time(gateway.redis) - letter.stored_at > GIVE_UP_S:
                outcome = Outcome.DROPPED
                log.warning("An alert was given up", extra=self._names | {"type": letter.notice.type})
            elif (alert := Alert.of(gateway, self._receiver.owner, letter)) and self._receiver.deliver(
                alert, waiting.tries
            ):
                outcome = Outcome.DELIVERED
                self._failures = self._retry_at = 0
                self._report(None)
            else:
                outcome = Outcome.SKIPPED
        except NotYet as delay:
            waiting.tries, waiting.not_before = 0, time.monotonic() + delay.wait_s
            return
        except RedisError:
            raise
        except Exception as error:  # Whatever is wrong with this alert must not stop the next.
            outcome = Outcome.RETRIED
            self._fail(waiting, error)
        self._mailbox.record(letter, outcome)
        if outcome is not Outcome.RETRIED:
            del self._waiting[letter.id]

    def _fail(self, waiting: _Waiting, error: Exception) -> None:
        waiting.tries, waiting.tried_at = waiting.tries + 1, time.monotonic()
        if isinstance(error, PartlyDelivered) and not waiting.is_partly_delivered:
            waiting.is_partly_delivered, waiting.tries = True, 1
            self._failures = self._retry_at = 0
        if waiting.is_partly_delivered:
            waiting.not_before = waiting.tried_at + min(2**waiting.tries, LONGEST_PARTIAL_PAUSE_S)
        else:
            self._retry_at = waiting.tried_at + RETRY_PAUSES_S[min(self._failures, len(RETRY_PAUSES_S) - 1)]
            self._failures += 1
        self._report(str(error) if isinstance(error, DeliveryError) else f"{type(error).__name__} in BiPOCO.")

    def _tend(self) -> None:
        try:
            if self._receiver.tend() and self._problem:
                self._retry_at = 0
                self._report(None)
        except DeliveryError as error:
            self._report(str(error))

    def _report(self, problem: str | None) -> None:
        """Once for each change, not for each try."""
        if problem == self._problem:
            return
        if problem:
            log.warning("A receiver of alerts fails", extra=self._names | {"cause": problem})
            self._mailbox.remember({PROBLEM: problem})
        else:
            log.info("A receiver of alerts works again", extra=self._names)
            self._mailbox.forget(PROBLEM)
        self._problem = problem
