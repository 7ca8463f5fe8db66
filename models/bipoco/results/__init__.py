"""What both methods produce: frame scores, events and scored tracks. Needs only numpy."""
