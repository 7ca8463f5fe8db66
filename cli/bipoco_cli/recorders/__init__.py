"""Send a recorder's files to the service: which are finished, whose they are and when they began."""
