"""Score a long recording in parts, which may be tracked anywhere and in any order."""

from bipoco.parts.joining import join_parts
from bipoco.parts.plan import Part, plan_parts
from bipoco.parts.tracking import track_part

__all__ = ["Part", "join_parts", "plan_parts", "track_part"]
