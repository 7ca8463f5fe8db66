"""The process that serves cameras: it leases some and watches each on a thread, and scores uploads' seams."""
