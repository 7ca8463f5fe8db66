"""What the gateway and the workers share: everything kept in Redis or as files, and their settings."""
