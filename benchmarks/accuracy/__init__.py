"""Fit the formula, and measure it."""
