"""One module for each group of commands. Each imports its heavy dependencies only when it runs."""
