"""Fit the classifier to labelled clips. It needs the `train` extra."""
