"""Kill the service's parts at random while it works, and count what went wrong."""
