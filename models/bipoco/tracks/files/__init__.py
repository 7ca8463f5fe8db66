"""Other programs' poses, from files or arrays, as tracks."""
