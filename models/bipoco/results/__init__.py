"""What both methods produce: frame scores, events and scored tracks. Only its charts need more than numpy."""
