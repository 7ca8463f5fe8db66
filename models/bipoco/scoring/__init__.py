"""From tracks to person errors, with the ONNX predictor. Needs no torch."""
