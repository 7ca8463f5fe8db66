"""Tell webhooks, MQTT brokers and phones of what cameras saw."""
