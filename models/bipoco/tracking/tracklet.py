"""The tracker's record of one person."""

from collections.abc import Sequence

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import body_shift, centre, distance, extent, longer_side
from bipoco.tracking.background import Background
from bipoco.tracking.follower import Follower, TrackPoint
from bipoco.tracking.picture import Picture
from bipoco.tracking.settings import TrackerSettings

LONGEST_GUESS_S = 0.25
"""A person who can't be followed for longer is lost, until the detector finds them again."""

JITTER = 0.04
"""In body sizes: a person's sway, and the difference between two detections of someone who keeps still."""

ON_COURSE = 0.1
"""A detection this near to where someone was followed told nothing new."""

SAME_COLOUR_LEVELS = 22
LARGE_SHARE = 0.2
SUNK_SHARE = 0.7
EMPTY_SHARE = 0.1
BODY_MEMORY_S = 3.0
LANDED_S = 1.1
STIRRING_SHARE = 0.12


class Tracklet:
    """`points` are those not yet handed on, which the next detection may still correct."""

    def __init__(self, track_id: int, points: list[TrackPoint], settings: TrackerSettings) -> None:
        self.id = track_id
        self.points = points
        self.settled = points[0]
        self.misses = 0
        self.hits = 0
        self.lost = False
        self.in_crowd = True
        self.was_on_course = False
        self.seen_s = points[-1].picture.time_s
        self.follower = Follower(points[-1].picture, points[-1].box)
        self._settings = settings
        self._surely_found = False
        self.is_outlined = False
        self._upright_s = self.seen_s
        self._origin = centre(points[0].box)
        self._colours = points[-1].picture.colours(points[-1].box)
        self._sizes: list[tuple[float, Floats]] = []

    @property
    def box(self) -> Floats:
        return self.follower.box

    @property
    def body_px(self) -> float:
        """Their size around the last detection, when they may still have been standing."""
        return float(max(size.max() for _, size in self._sizes))

    @property
    def is_large(self) -> bool:
        """Large enough to be worth an outline and more looks. In a crowd, only the nearer ones are."""
        return (
            self.body_px > (LARGE_SHARE if self.in_crowd else LARGE_SHARE / 2) * self.settled.picture.size[1]
        )

    @property
    def has_sunk(self) -> bool:
        width, height = extent(self.points[-1].box if self.points else self.settled.box)
        return bool(height < SUNK_SHARE * self._standing_px or width > height)

    @property
    def stays_down(self) -> bool:
        """Their going down is over, so an outline will do between looks."""
        return self.is_outlined and self.has_sunk and self.settled.picture.time_s - self._upright_s > LANDED_S

    @property
    def _standing_px(self) -> float:
        return float(max(size[1] for _, size in self._sizes))

    @property
    def has_travelled(self) -> bool:
        return bool(np.hypot(*(centre(self.box) - self._origin)) > self.body_px)

    @property
    def has_changed_look(self) -> bool:
        return self.is_outlined or any(
            point.likeness < self._settings.certain_likeness for point in self.points
        )

    @property
    def is_followed(self) -> bool:
        return all(point.measured for point in self.points)

    @property
    def is_moving(self) -> bool:
        """Swaying on the spot doesn't count."""
        path_px = sum(float(np.hypot(*point.shift)) for point in self.points)
        turning = path_px > 0 and self.has_changed_look
        return path_px > JITTER * longer_side(self.box) or turning or not self.is_followed

    def was_followed_to(self, picture: Picture) -> bool:
        return bool(self.points) and self.points[-1].picture is picture

    def advance(self, picture: Picture, background: Background | None) -> None:
        if picture.relit and not self.lost:
            # Their old look is of no use in the new light, so it is taken afresh where they should be.
            point = self.follower.coast(picture)
            point.measured, point.likeness, point.outlined = not self.is_outlined, 1.0, self.is_outlined
            self.follower = Follower(picture, point.box, self.follower.velocity)
            self._colours = picture.colours(point.box)
            self.points.append(point)
        elif self.is_outlined and not self.lost:
            # Matching a lying body's look would drag it along with whoever passes in front.
            still = picture.changed_share(self.box) < JITTER
            self.points.append(TrackPoint(picture, self.box, np.zeros(2), still, 0.0, outlined=True))
        elif self.follower.in_picture:
            point = self.follower.coast(picture) if self.lost else self.follower.step(picture)
            if background and point.measured and self.is_large and point.shift.any():
                # When someone drops out of their box, the follower is left holding the wall behind them.
                chest = point.box - [0, 0, 0, extent(point.box)[1] / 2]
                point.measured = not background.foreground_share(picture, chest) < EMPTY_SHARE
            self.points.append(point)

    def correct(self, box: Floats) -> None:
        """Bend the unsettled points so that they end in a detected box. Guessed points take the most."""
        self.was_on_course = distance(self.points[-1].box, box) < ON_COURSE and not self.is_outlined
        shares = np.array([1.0 if point.measured else 5.0 for point in self.points])
        shares /= shares.sum()
        change, missed = box - self.points[-1].box, body_shift(self.points[-1].box, box)
        if np.hypot(*missed) < JITTER * longer_side(box) or self.points[-1].outlined:
            missed = np.zeros(2)
        elif self.is_followed:
            # The drift grew since the last detection, and only its last part is still open to correction.
            now_s = self.points[-1].picture.time_s
            missed *= min((now_s - self.settled.picture.time_s) / max(now_s - self.seen_s, 1e-3), 1)
        for point, share, done in zip(self.points, shares, shares.cumsum(), strict=True):
            point.box = point.box + done * change
            point.shift = point.shift + share * missed
            point.measured = not point.outlined

    def confirm(self, certainty: float, riding: float) -> None:
        """Start following afresh from the last point, which is a detection."""
        last = self.points[-1]
        last.detected, last.riding = certainty, riding
        self._colours = last.picture.colours(last.box)
        recent = self.points[-4:]
        elapsed_s = last.picture.time_s - recent[0].picture.time_s
        velocity = np.sum([point.shift for point in recent[1:]], axis=0) / elapsed_s if elapsed_s else None
        self.follower = Follower(last.picture, last.box, velocity)
        self.misses, self.lost, self.seen_s = 0, False, last.picture.time_s
        sure = certainty >= 1 or (self._surely_found and self.has_sunk)
        self._surely_found = sure and not _is_sliver(last)
        self.hits += certainty >= 0.75
        width, height = extent(last.box)
        stood = any(size[1] > size[0] for _, size in self._sizes)
        self.is_outlined = stood and width > height and height < SUNK_SHARE * self._standing_px
        if height > width or not self._sizes:  # Someone who lies keeps the size that they had standing.
            self._sizes = [each for each in self._sizes if self.seen_s - each[0] < BODY_MEMORY_S]
            self._sizes.append((self.seen_s, extent(last.box)))

    def outline(self, points: list[TrackPoint]) -> None:
        self.points, self.is_outlined = points, True
        self.follower = Follower(points[-1].picture, points[-1].box)

    def restart(self, points: list[TrackPoint]) -> None:
        """It may be someone else after all, so they have to earn trust again."""
        self.points, self.hits = points, min(self.hits, int(self.is_large))
        points[0].measured = self.was_on_course = False

    def resembles(self, picture: Picture, box: Floats) -> bool:
        return bool(np.abs(picture.colours(box) - self._colours).mean() < SAME_COLOUR_LEVELS)

    def miss(self, pictures: Sequence[Picture], foreground: float) -> None:
        """Someone whom the detector misses is still there if they kept still, or went down and stayed.

        `foreground` is their box's. It is NaN for someone who is where they have always been.
        """
        now, self.was_on_course = pictures[-1], False
        if not self.lost and self.was_followed_to(now):
            self.points[-1].detected = 0.0
            stands_out = not np.isnan(foreground) or (self._surely_found and not self.has_travelled)
            lies = self.is_outlined and self.has_sunk and stands_out
            if lies or (self._surely_found and not self.is_outlined and self.follower.is_unchanged):
                return
        self.misses += 1
        if self.lost or not self.is_outlined:
            self.points = [] if self.lost else followed_part(self.points, self.settled.picture.time_s)
        may_hold = not self.lost and self.is_large and self.follower.in_picture
        struggles = may_hold and self._hold_in_commotion(pictures)
        allowed = min(self._settings.most_misses, self.hits + 1 + struggles)
        given_up = self.misses >= allowed or foreground < EMPTY_SHARE / 2
        self.lost = given_up or not self.was_followed_to(now)

    def _hold_in_commotion(self, pictures: Sequence[Picture]) -> bool:
        """Fighters look like nobody, but the picture keeps changing where they were last seen."""
        last = self.points[-1] if self.points else self.settled
        if not is_stirring(last.box, pictures[-3:]):
            return False
        if rest := [picture for picture in pictures if picture.time_s > last.picture.time_s]:
            self.points += [TrackPoint(picture, last.box, np.zeros(2), False, 0.0) for picture in rest]
            self.points[-1].detected = 0.0
            self.follower = Follower(rest[-1], last.box)
        return True

    def settle(self, background: Background) -> list[TrackPoint]:
        points, self.points = self.points, []
        self.settled = points[-1] if points else self.settled
        if points and not self.has_sunk:
            self._upright_s = self.settled.picture.time_s
        if points and self.is_outlined:
            self.lost |= background.foreground_share(self.settled.picture, self.settled.box) < EMPTY_SHARE / 2
        return points


def is_stirring(box: Floats, pictures: Sequence[Picture]) -> bool:
    return sum(picture.changed_share(box) for picture in pictures) > STIRRING_SHARE * len(pictures)


def _is_sliver(point: TrackPoint) -> bool:
    """A box around a head or a foot at the picture's edge holds mostly background."""
    at_edge = np.abs(point.box - point.picture.bounds).min() < 2
    return bool(at_edge and longer_side(point.box) < 0.3 * point.picture.size[1])


def followed_part(points: list[TrackPoint], start_s: float) -> list[TrackPoint]:
    """The points up to the first long stretch of guesses, without the guesses at their end."""
    count, measured_s = 0, start_s
    for index, point in enumerate(points):
        if point.measured:
            count, measured_s = index + 1, point.picture.time_s
        elif abs(point.picture.time_s - measured_s) > LONGEST_GUESS_S:
            break
    return points[:count]
