"""Fit the shipped scorer, and measure it."""
