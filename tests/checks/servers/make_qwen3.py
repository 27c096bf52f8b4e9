"""Writes a tiny random Qwen3, with the logits that transformers gives for it, to the folder named."""

import json
import sys
from pathlib import Path

import torch
from transformers import Qwen3Config, Qwen3ForCausalLM

TOKENS = [5, 17, 3, 40, 22, 9, 31, 3, 12, 44, 1, 28]


def write(folder: Path) -> None:
    torch.manual_seed(1)
    # As in the real model, the heads are wider together than the layer. No width is a multiple
    # of 32, so our conversion rounds nothing.
    config = Qwen3Config(
        vocab_size=48,
        hidden_size=24,
        intermediate_size=36,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=10,
        tie_word_embeddings=True,
        rope_parameters={"rope_type": "default", "rope_theta": 5_000_000},
    )
    model = Qwen3ForCausalLM(config)
    with torch.no_grad():
        for weight in model.parameters():
            weight.normal_(1 if weight.dim() == 1 else 0, 0.3)
        model.to(torch.bfloat16).save_pretrained(folder)
        model = Qwen3ForCausalLM.from_pretrained(folder, dtype=torch.float32)
        logits = model(torch.tensor([TOKENS])).logits[0].tolist()
    (folder / "generation_config.json").unlink()
    rounded = [[round(score, 5) for score in row] for row in logits]
    (folder / "logits.json").write_text(json.dumps({"tokens": TOKENS, "logits": rounded}) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
