"""From the pose stage's sightings to calibrated scores, a block of frames at a time."""
