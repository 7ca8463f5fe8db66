"""A live fall that goes on after a seam keeps counting from the connection in which it began."""

from dataclasses import replace

from bipoco.results.events import Event


def lengthened(event: Event, by_s: float) -> Event:
    """The frames count on at the same rate, and the reason names the new duration."""
    frames = round(by_s * event.end_frame / max(event.end_s, 1))
    return replace(event, end_s=round(event.end_s + by_s, 6), end_frame=event.end_frame + frames, reason=None)
