"""Take jobs from a queue and do them."""
