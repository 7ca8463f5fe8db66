"""Give sightings their poses, calling the keypoint network only where there is something new to see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.poses import PoseNetwork
from bipoco.pose.pose_search import PoseSearch, run_searches
from bipoco.pose.sighting import Sighting

POSE_SPACING_S = 0.125

RETRY_SPACING_S = 0.45
"""For someone whose last poses failed; they are usually half hidden."""

MOVED_SHARE = 0.12
"""Of a person's box, the share that must have changed since their last pose."""

FORGET_AFTER_S = 5.0


@dataclass
class _History:
    tried_s: float = -np.inf
    seen_s: float = -np.inf
    change: float = np.inf
    failures: int = 0
    pose: Floats | None = None


class Poser:
    def __init__(self, network: PoseNetwork, on_alive: Callable[[], None]) -> None:
        self._network = network
        self._on_alive = on_alive
        self._histories: dict[tuple[int, int], _History] = {}

    def add_poses(self, sightings: Sequence[Sighting]) -> None:
        """Each person's sightings are in time order."""
        searches: dict[Sighting, PoseSearch] = {}
        for sighting in sightings:
            history = self._note_change(sighting)
            spacing_s = RETRY_SPACING_S if history.failures >= 2 else POSE_SPACING_S
            if sighting.pose is not None:
                history.tried_s, history.change = sighting.time_s, 0.0
            elif history.change < MOVED_SHARE:
                sighting.still = True
            elif sighting.snapshot and not sighting.hidden and sighting.time_s - history.tried_s >= spacing_s:
                history.tried_s, history.change = sighting.time_s, 0.0
                searches[sighting] = PoseSearch(sighting.box, sighting.snapshot)
        run_searches(self._network, list(searches.values()), self._on_alive)

        for sighting in sightings:
            history = self._histories[sighting.track_id, sighting.leg]
            if search := searches.get(sighting):
                history.failures = 0 if search.pose else history.failures + 1
                history.pose = sighting.pose = search.pose.as_array() if search.pose else None
            elif sighting.still:
                sighting.pose = history.pose
            elif sighting.pose is not None:
                history.pose = sighting.pose
        now_s = max((sighting.time_s for sighting in sightings), default=-np.inf)
        self._histories = {key: h for key, h in self._histories.items() if now_s - h.seen_s < FORGET_AFTER_S}

    def _note_change(self, sighting: Sighting) -> _History:
        history = self._histories.setdefault((sighting.track_id, sighting.leg), _History())
        history.seen_s = sighting.time_s
        if sighting.snapshot:
            history.change += sighting.snapshot.changed_share(sighting.box)
        return history
