"""The job store, file storage and the RQ worker."""
