"""The report: events, time on the floor, time to acknowledge and time unwatched, by camera and by day."""
