"""Limit how often a costly network runs."""

from dataclasses import dataclass

from bipoco.tracking.picture import Picture


@dataclass
class Budget:
    """A token bucket on the video's own clock. It starts full."""

    per_s: float
    most: float
    _spent: float = 0.0
    _time_s: float = 0.0

    def allows(self, picture: Picture) -> bool:
        """As `take`, but a picture at rest is never refused: no other may follow."""
        return self.take(picture.time_s) or picture.is_at_rest

    def take(self, time_s: float) -> bool:
        self._spent = max(self._spent - self.per_s * max(time_s - self._time_s, 0), 0)
        self._time_s = time_s
        allowed = self._spent + 1 <= self.most
        self._spent += allowed
        return allowed
