//! Language models on ONNX Runtime. Internal to medrule, with no stable interface.
