"""Read any camera's file as upright frames with true times, and write video for people to watch."""
