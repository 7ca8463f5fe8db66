"""One process holds the networks and batches the pictures that several others send it."""
