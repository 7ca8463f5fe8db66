"""BiPOCO in PyTorch: the network, its losses, training and ONNX export. Only this package needs torch."""
