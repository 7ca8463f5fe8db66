"""What reports are made from: a short row for each event, and the times when cameras were not watched."""
