//! Writes the ONNX graph of a Llama-family model from its safetensors.

mod llama;
mod onnx;
mod quantize;
mod safetensors;

use std::path::{Path, PathBuf};

use crate::architecture::Architecture;
use crate::{Device, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    /// 8-bit weights, for the CPU.
    Int8,
    /// Half precision, for CUDA.
    Fp16,
    /// Unquantized, for checks.
    Fp32,
}

impl Precision {
    pub(crate) fn best_for(device: Device) -> Self {
        if device == Device::Cuda { Self::Fp16 } else { Self::Int8 }
    }

    /// The version in the name rises when the graph changes, so that an old one is written again.
    pub(crate) fn file_name(self) -> &'static str {
        match self {
            Self::Int8 => "int8.v1.onnx",
            Self::Fp16 => "fp16.v1.onnx",
            Self::Fp32 => "fp32.v1.onnx",
        }
    }
}

/// Writes a graph beside the `config.json` and safetensors in `folder`, unless it is there, and returns its path.
/// `progress` gets the layers done and their number.
pub fn export(folder: &Path, precision: Precision, progress: &mut dyn FnMut(usize, usize)) -> Result<PathBuf> {
    let _lock = crate::cache::lock(folder, "export")?;
    let path = folder.join(precision.file_name());
    if path.exists() && onnx::data_path(&path).exists() {
        return Ok(path);
    }
    let architecture = Architecture::read(folder)?;
    if let Some(cause) = architecture.unsupported_feature() {
        return Err(Error::unsupported(folder, cause));
    }
    llama::write(&architecture, &safetensors::Weights::open(folder)?, precision, &path, progress)?;
    Ok(path)
}
