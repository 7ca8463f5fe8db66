"""Cameras: their settings, their status, who watches them, and their recent scores."""
