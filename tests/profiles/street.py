import numpy as np

from tests.tracks.people import walker

SIZE = (640, 360)


def street(seed, **changes):
    """36 s of people who walk to the right along one line."""
    speeds = np.random.default_rng(seed).uniform(0.5, 0.8, 6)
    return [
        walker(start_s=6 * n, speed=speed, seed=n, track_id=n, **changes) for n, speed in enumerate(speeds)
    ]
