"""Check that the clips for a profile are all from one camera, and that none is there twice."""

from collections.abc import Sequence

import numpy as np
import scipy

from bipoco.errors import InputError
from bipoco.profiles.profile import MAX_VIEWS, same_shape
from bipoco.profiles.samples import Samples
from bipoco.tracks.view import OTHER_VIEW, SAME_VIEW, view_likeness

_SAME_LIGHT = 0.6


def without_repeats(clips: Sequence[Samples]) -> tuple[list[Samples], list[str]]:
    """A clip that is judged against its own copy would look more usual than new footage does."""
    kept: list[Samples] = []
    warnings = []
    for clip in clips:
        if first := next((each for each in kept if clip.repeats(each)), None):
            warnings.append(f"{clip.name} is the same recording as {first.name}, and was left out.")
        else:
            kept.append(clip)
    return kept, warnings


def shared_views(clips: Sequence[Samples]) -> tuple[list[list[float]], list[str]]:
    """The camera's view in each light, and a warning if they are hardly alike. Two cameras are refused."""
    if not all(same_shape(clip.size, clips[0].size) for clip in clips):
        listed = ", ".join(sorted({"{}x{}".format(*clip.size) for clip in clips}))
        raise InputError(f"A profile is for one camera, but these clips differ in shape: {listed}.")
    names: list[str] = []
    views: list[list[float]] = []
    for clip in clips:
        if clip.view and all(view_likeness(clip.view, view) < _SAME_LIGHT for view in views):
            names.append(clip.name)
            views.append(clip.view)
    if len(views) < 2:
        return views, []
    likeness = np.array([[view_likeness(clip.view, view) for view in views] for clip in clips if clip.view])

    def apart(least_likeness: float) -> str | None:
        """Day and night are one view if dusk resembles both."""
        alike = likeness >= least_likeness
        groups = scipy.sparse.csgraph.connected_components(alike.T @ alike, directed=False)[1]
        return next((name for name, group in zip(names, groups, strict=True) if group != groups[0]), None)

    if other := apart(OTHER_VIEW):
        raise InputError(
            f"A profile is for one camera, but {names[0]} and {other} show different views. "
            "Leave one out or, if only the light differs, add a clip from dusk."
        )
    if other := apart(SAME_VIEW):
        return views[:MAX_VIEWS], [f"{names[0]} and {other} hardly look alike. Was the camera moved?"]
    return views[:MAX_VIEWS], []
