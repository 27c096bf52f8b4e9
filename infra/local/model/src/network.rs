//! The decoder that the Llama, SmolLM and Qwen families share, from candle's layers.
//!
//! candle's ready-made models can only clear their cache. This one can go back to any position,
//! so a step pays only for the part of its prompt that is new.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::quantized::{QMatMul, gguf_file};
use candle_core::{DType, Device, Module, Tensor};
use candle_nn::RmsNorm;
use candle_nn::ops::softmax_last_dim;
use candle_nn::rotary_emb::rope;
use serde::Deserialize;
use serde_json::Value;

const CPU: &Device = &Device::Cpu;
const FAMILIES: [&str; 4] = ["llama", "smollm3", "qwen2", "qwen3"];

/// A model's `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: usize,
    head_dim: Option<usize>,
    rms_norm_eps: f64,
    rope_theta: f64,
    /// Despite its name, 1 for each layer that does use positions.
    #[serde(default)]
    no_rope_layers: Vec<u8>,
}

impl Shape {
    pub fn read(folder: &Path) -> Result<Shape> {
        let text = fs::read(folder.join("config.json")).context("it has no config.json")?;
        let mut config: Value = serde_json::from_slice(&text)?;
        // Version 5 of transformers writes these in a place of their own.
        let rope = config.get("rope_parameters").cloned().unwrap_or_default();
        if rope["rope_type"] == "default" {
            config["rope_theta"] = rope["rope_theta"].clone();
        }
        let family = config["model_type"].as_str().unwrap_or_default();
        ensure!(
            FAMILIES.contains(&family)
                && config["rope_scaling"].is_null()
                && (rope.is_null() || rope["rope_type"] == "default")
                && config["quantization_config"].is_null(),
            "only unquantized {} models without rope scaling run here: serve this one with Ollama or llama.cpp",
            FAMILIES.join(", ")
        );
        serde_json::from_value(config).context("its config.json is not understood")
    }

    fn head_size(&self) -> usize {
        self.head_dim
            .unwrap_or(self.hidden_size / self.num_attention_heads)
    }
}

pub struct Network {
    shape: Shape,
    embedding: QMatMul,
    layers: Vec<Layer>,
    norm: RmsNorm,
    output: QMatMul,
}

struct Layer {
    attention_norm: RmsNorm,
    query: Projection,
    key: Projection,
    value: Projection,
    mix: QMatMul,
    uses_positions: bool,
    /// Each is heads × context × head size. The system gives it memory only as it fills.
    keys: Tensor,
    values: Tensor,
    feed_norm: RmsNorm,
    gate: QMatMul,
    up: QMatMul,
    down: QMatMul,
}

struct Projection {
    weight: QMatMul,
    bias: Option<Tensor>,
    head_norm: Option<RmsNorm>,
}

/// Where the tokens of one pass stand.
struct Span {
    start: usize,
    cos: Tensor,
    sin: Tensor,
    /// Hides from each token those after it.
    mask: Tensor,
}

impl Network {
    pub fn load(shape: Shape, weights: &Path, context: usize) -> Result<Network> {
        let mut file = BufReader::new(File::open(weights)?);
        let mut weights = Weights {
            index: gguf_file::Content::read(&mut file)?,
            file,
            epsilon: shape.rms_norm_eps,
        };
        let layers = (0..shape.num_hidden_layers).map(|n| weights.layer(n, &shape, context));
        let layers = layers.collect::<Result<_>>()?;
        let embedding = weights.matrix("model.embed_tokens")?;
        Ok(Network {
            output: match weights.has("lm_head.weight") {
                true => weights.matrix("lm_head")?,
                false => embedding.clone(),
            },
            norm: weights.norm("model.norm")?,
            embedding,
            layers,
            shape,
        })
    }

    /// Reads `tokens` as standing at `start`, in place of whatever stood there and after, and
    /// returns a score for each token that could come next.
    pub fn read(&mut self, tokens: &[u32], start: usize) -> Result<Vec<f32>> {
        let span = self.span(start, tokens.len())?;
        let mut state = self.embedding.embedding(&Tensor::new(tokens, CPU)?)?;
        for layer in &self.layers {
            state = (layer.attend(&state, &span, &self.shape)? + state)?;
            state = (layer.feed(&state)? + state)?;
        }
        let last = self.norm.forward(&state.narrow(0, tokens.len() - 1, 1)?)?;
        Ok(self.output.forward(&last)?.squeeze(0)?.to_vec1()?)
    }

    fn span(&self, start: usize, count: usize) -> Result<Span> {
        let (pairs, end) = (self.shape.head_size() / 2, start + count);
        let speed = |pair: usize| self.shape.rope_theta.powf(-(pair as f64) / pairs as f64);
        let angles =
            (start..end).flat_map(|at| (0..pairs).map(move |pair| at as f64 * speed(pair)));
        let angles = Tensor::from_iter(angles, CPU)?.reshape((count, pairs))?;
        let hidden = |at: usize, other: usize| if other > at { f32::NEG_INFINITY } else { 0.0 };
        let mask = (start..end).flat_map(|at| (0..end).map(move |other| hidden(at, other)));
        Ok(Span {
            start,
            cos: angles.cos()?.to_dtype(DType::F32)?,
            sin: angles.sin()?.to_dtype(DType::F32)?,
            mask: Tensor::from_iter(mask, CPU)?.reshape((count, end))?,
        })
    }
}

impl Layer {
    fn attend(&self, state: &Tensor, span: &Span, shape: &Shape) -> Result<Tensor> {
        let (heads, groups) = (shape.num_attention_heads, shape.num_key_value_heads);
        let (size, (count, end)) = (shape.head_size(), span.mask.dims2()?);
        let input = self.attention_norm.forward(state)?;
        let placed = |heads: Tensor| match self.uses_positions {
            true => rope(&heads.unsqueeze(0)?, &span.cos, &span.sin)?.squeeze(0),
            false => Ok(heads),
        };
        let query = (placed(self.query.heads(&input, size)?)? / (size as f64).sqrt())?;
        self.keys
            .slice_set(&placed(self.key.heads(&input, size)?)?, 1, span.start)?;
        self.values
            .slice_set(&self.value.heads(&input, size)?, 1, span.start)?;
        // The heads that share keys go through one product, so the cache is never copied.
        let query = query.reshape((groups, (), size))?;
        let scores = query.matmul(&self.keys.narrow(1, 0, end)?.t()?)?;
        let scores = scores
            .reshape((heads, count, end))?
            .broadcast_add(&span.mask)?;
        let shares = softmax_last_dim(&scores)?.reshape((groups, (), end))?;
        let mixed = shares.matmul(&self.values.narrow(1, 0, end)?)?;
        let mixed = mixed.reshape((heads, count, size))?.transpose(0, 1)?;
        Ok(self.mix.forward(&mixed.reshape((count, ()))?)?)
    }

    fn feed(&self, state: &Tensor) -> Result<Tensor> {
        let input = self.feed_norm.forward(state)?;
        let gated = (self.gate.forward(&input)?.silu()? * self.up.forward(&input)?)?;
        Ok(self.down.forward(&gated)?)
    }
}

impl Projection {
    /// From tokens × width to heads × tokens × `size`.
    fn heads(&self, input: &Tensor, size: usize) -> candle_core::Result<Tensor> {
        let mut output = self.weight.forward(input)?;
        if let Some(bias) = &self.bias {
            output = output.broadcast_add(bias)?;
        }
        output = output.reshape((input.dim(0)?, (), size))?;
        if let Some(norm) = &self.head_norm {
            output = norm.forward(&output)?;
        }
        output.transpose(0, 1)?.contiguous()
    }
}

struct Weights {
    index: gguf_file::Content,
    file: BufReader<File>,
    epsilon: f64,
}

impl Weights {
    fn layer(&mut self, number: usize, shape: &Shape, context: usize) -> Result<Layer> {
        let at = |part: &str| format!("model.layers.{number}.{part}");
        let cache = (shape.num_key_value_heads, context, shape.head_size());
        Ok(Layer {
            attention_norm: self.norm(&at("input_layernorm"))?,
            query: self.projection(&at("self_attn.q"))?,
            key: self.projection(&at("self_attn.k"))?,
            value: self.projection(&at("self_attn.v"))?,
            mix: self.matrix(&at("self_attn.o_proj"))?,
            uses_positions: shape.no_rope_layers.get(number) != Some(&0),
            keys: Tensor::zeros(cache, DType::F32, CPU)?,
            values: Tensor::zeros(cache, DType::F32, CPU)?,
            feed_norm: self.norm(&at("post_attention_layernorm"))?,
            gate: self.matrix(&at("mlp.gate_proj"))?,
            up: self.matrix(&at("mlp.up_proj"))?,
            down: self.matrix(&at("mlp.down_proj"))?,
        })
    }

    fn projection(&mut self, stem: &str) -> Result<Projection> {
        let (bias, norm) = (format!("{stem}_proj.bias"), format!("{stem}_norm"));
        let has_norm = self.has(&format!("{norm}.weight"));
        Ok(Projection {
            weight: self.matrix(&format!("{stem}_proj"))?,
            bias: self.has(&bias).then(|| self.vector(&bias)).transpose()?,
            head_norm: has_norm.then(|| self.norm(&norm)).transpose()?,
        })
    }

    fn has(&self, name: &str) -> bool {
        self.index.tensor_infos.contains_key(name)
    }

    fn matrix(&mut self, name: &str) -> Result<QMatMul> {
        let tensor = self
            .index
            .tensor(&mut self.file, &format!("{name}.weight"), CPU)?;
        Ok(QMatMul::from_qtensor(tensor)?)
    }

    fn norm(&mut self, name: &str) -> Result<RmsNorm> {
        Ok(RmsNorm::new(
            self.vector(&format!("{name}.weight"))?,
            self.epsilon,
        ))
    }

    fn vector(&mut self, name: &str) -> Result<Tensor> {
        Ok(self
            .index
            .tensor(&mut self.file, name, CPU)?
            .dequantize(CPU)?)
    }
}

#[cfg(test)]
mod tests {
    use indicatif::ProgressBar;

    use super::*;

    #[derive(Deserialize)]
    struct Reference {
        tokens: Vec<u32>,
        logits: Vec<Vec<f32>>,
    }

    /// `tests/checks/servers/make_qwen3.py` wrote the model and its reference.
    #[test]
    fn a_tiny_qwen3_gives_the_logits_of_transformers() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/qwen3");
        let reference = fs::read(folder.join("logits.json")).unwrap();
        let Reference { tokens, logits } = serde_json::from_slice(&reference).unwrap();
        let converted = tempfile::NamedTempFile::new().unwrap();
        let sources = [folder.join("model.safetensors")];
        crate::quantize::convert(&sources, converted.path(), &ProgressBar::hidden()).unwrap();
        let mut network =
            Network::load(Shape::read(&folder).unwrap(), converted.path(), 16).unwrap();
        // A whole prompt, then token by token, then back to an earlier place.
        for span in [0..8, 8..9, 9..10, 10..12, 3..6] {
            let ours = network.read(&tokens[span.clone()], span.start).unwrap();
            let theirs = &logits[span.end - 1];
            let gaps = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs());
            assert!(
                ours.len() == theirs.len() && gaps.fold(0.0, f32::max) < 1e-4,
                "{span:?}"
            );
        }
    }
}
