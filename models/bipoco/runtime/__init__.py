"""ONNX Runtime sessions, device choice, and fetching and building the pose models."""
