"""Watch live cameras: a process that leases some, with a thread for each."""
