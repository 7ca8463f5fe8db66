"""Start the service's processes, restart those that die, and leave none behind."""
