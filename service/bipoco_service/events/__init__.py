"""The routes for the one list of events, with their pictures and exports."""
