"""Score a long recording in parts, which may be tracked anywhere and in any order."""

from bipoco.parts.plan import Part, plan_parts

__all__ = ["Part", "plan_parts"]
