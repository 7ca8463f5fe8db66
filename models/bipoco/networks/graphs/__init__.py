"""Build the default networks' ONNX graphs from their published weights."""
