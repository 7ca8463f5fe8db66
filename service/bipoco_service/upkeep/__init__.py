"""What the gateway does in the background. It keeps all its state in Redis, so several can share it."""
