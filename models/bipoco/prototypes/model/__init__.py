"""What is normal around a prototype, and the evidence that a recording departs from it."""
