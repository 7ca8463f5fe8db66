"""Events from cameras and uploads: one list, with verdicts, and the messages that tell of its changes."""
