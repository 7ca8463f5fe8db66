"""Labelled data sets and the AUC protocols."""
