//! Symmetric 8-bit block quantization, in the layout of ONNX Runtime's `MatMulNBits`.

pub(super) struct Quantized {
    pub block: usize,
    pub values: Vec<u8>,
    pub scales: Vec<f32>,
}

const ZERO_POINT: f32 = 128.0;
const BLOCK: usize = 32;

/// Quantizes each row of `width` weights in blocks that have a scale each. A short last block is padded with zeros.
pub(super) fn quantize(weights: &[f32], width: usize) -> Quantized {
    let mut quantized = Quantized { block: BLOCK, values: Vec::with_capacity(weights.len()), scales: Vec::new() };
    for block in weights.chunks(width).flat_map(|row| row.chunks(BLOCK)) {
        let scale = block.iter().fold(0.0f32, |peak, weight| peak.max(weight.abs())) / 127.0;
        let inverse = if scale > 0.0 { scale.recip() } else { 0.0 };
        quantized.scales.push(scale);
        quantized.values.extend(block.iter().map(|weight| (weight * inverse + ZERO_POINT + 0.5) as u8));
        quantized.values.resize(quantized.scales.len() * BLOCK, ZERO_POINT as u8);
    }
    quantized
}
