"""From a request to a queued job. The answer goes out only when the files and the job are durable."""
