"""From frames to observations. Start at `observer.py`."""
