//! Converts published weights to about 4 bits each, which makes them small and quick on a CPU.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::Result;
use candle_core::quantized::{GgmlDType, QTensor, gguf_file};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{Device, Tensor};
use indicatif::ProgressBar;
use rayon::prelude::*;

pub fn convert(sources: &[PathBuf], target: &Path, progress: &ProgressBar) -> Result<()> {
    // SAFETY: the files are only read, and nothing of ours changes them while they are mapped.
    #[allow(unsafe_code)]
    let weights = unsafe { MmapedSafetensors::multi(sources) }?;
    let names: Vec<String> = weights
        .tensors()
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    progress.set_length(names.len() as u64);
    let quantize = |name: &String| -> Result<QTensor> {
        let tensor = weights.load(name, &Device::Cpu)?;
        let quantized = QTensor::quantize(&tensor, precision(name, &tensor))?;
        progress.inc(1);
        Ok(quantized)
    };
    let tensors: Vec<QTensor> = names.par_iter().map(quantize).collect::<Result<_>>()?;
    let named = Vec::from_iter(names.iter().map(String::as_str).zip(&tensors));
    // Renamed into place, so that an interrupted conversion is never loaded.
    let unfinished = target.with_extension("part");
    let mut output = BufWriter::new(File::create(&unfinished)?);
    gguf_file::write(&mut output, &[], &named)?;
    output.into_inner()?.sync_all()?;
    fs::rename(unfinished, target)?;
    progress.finish_and_clear();
    Ok(())
}

fn precision(name: &str, tensor: &Tensor) -> GgmlDType {
    let &[_, columns] = tensor.dims() else {
        return GgmlDType::F32;
    };
    // These lose the most to rounding.
    let is_delicate = ["embed_tokens", "lm_head", "v_proj"]
        .iter()
        .any(|part| name.contains(part));
    let preferred = if is_delicate {
        GgmlDType::Q6K
    } else {
        GgmlDType::Q4K
    };
    let fits = |kind: &GgmlDType| columns.is_multiple_of(kind.block_size());
    [preferred, GgmlDType::Q8_0]
        .into_iter()
        .find(fits)
        .unwrap_or(GgmlDType::F32)
}
