"""Jobs in Redis. A job's record is the truth; RQ carries a ticket for each queued job."""
