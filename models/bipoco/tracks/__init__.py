"""People's poses over time: the type, resampling, windows and file formats."""
