"""Files to trajectories, and trajectories to the grid of steps and units that the method works on."""
