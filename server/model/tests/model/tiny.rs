//! A Llama of a few thousand random weights, for tests that damage or download a model.

use std::fs;

use medrule_model::{Precision, export};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

const WIDTH: usize = 32;
/// Not a whole number of quantization blocks.
const INNER: usize = 40;
const VOCABULARY: usize = 16;

pub fn file(name: &str, seed: u64) -> Vec<u8> {
    let words: Map<_, _> = (0..VOCABULARY).map(|token| (format!("▁{token}"), token.into())).collect();
    let content = match name {
        "model.safetensors" => return weights(seed),
        "config.json" => json!({
            "model_type": "llama", "hidden_act": "silu", "hidden_size": WIDTH, "intermediate_size": INNER,
            "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": VOCABULARY,
            "max_position_embeddings": 64, "rms_norm_eps": 1e-5, "eos_token_id": [],
        }),
        "tokenizer.json" => json!({"model": {"type": "WordLevel", "vocab": words, "unk_token": "▁0"}}),
        _ => json!({}),
    };
    content.to_string().into_bytes()
}

/// Without a graph.
pub fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"] {
        fs::write(folder.path().join(name), file(name, 0)).unwrap();
    }
    folder
}

pub fn exported(precision: Precision) -> TempDir {
    let folder = folder();
    export(folder.path(), precision, &mut |_, _| {}).unwrap();
    folder
}

fn weights(seed: u64) -> Vec<u8> {
    let tensors: [(&str, &[usize]); 12] = [
        ("model.embed_tokens", &[VOCABULARY, WIDTH]),
        ("model.layers.0.input_layernorm", &[WIDTH]),
        ("model.layers.0.self_attn.q_proj", &[WIDTH, WIDTH]),
        ("model.layers.0.self_attn.k_proj", &[WIDTH, WIDTH]),
        ("model.layers.0.self_attn.v_proj", &[WIDTH, WIDTH]),
        ("model.layers.0.self_attn.o_proj", &[WIDTH, WIDTH]),
        ("model.layers.0.post_attention_layernorm", &[WIDTH]),
        ("model.layers.0.mlp.gate_proj", &[INNER, WIDTH]),
        ("model.layers.0.mlp.up_proj", &[INNER, WIDTH]),
        ("model.layers.0.mlp.down_proj", &[WIDTH, INNER]),
        ("model.norm", &[WIDTH]),
        ("lm_head", &[VOCABULARY, WIDTH]),
    ];
    let (mut random, mut header, mut data) = (fastrand::Rng::with_seed(seed), Map::new(), Vec::new());
    for (name, shape) in tensors {
        let start = data.len();
        data.extend((0..shape.iter().product()).flat_map(|_: usize| (random.f32() - 0.5).to_le_bytes()));
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("{name}.weight"), entry);
    }
    let header = Value::from(header).to_string().into_bytes();
    [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat()
}
