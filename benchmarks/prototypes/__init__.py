"""Simulators and measurements for the prototype method: `python -m benchmarks.prototypes`."""
