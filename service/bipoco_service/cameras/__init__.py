"""The routes for cameras."""
