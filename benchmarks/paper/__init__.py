"""Reproduce the ablation of the BiPOCO paper."""
