"""Writes a dense Granite 4.0 model as a Q8_0 GGUF, for where its makers' own GGUF cannot be had.

pip install gguf safetensors ml_dtypes; python granite_to_gguf.py <model folder> <file.gguf>
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (gives numpy the type bfloat16)
import numpy
from safetensors.numpy import load_file

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())
heads = {
    "q_proj": config["num_attention_heads"],
    "k_proj": config["num_key_value_heads"],
}

writer = gguf.GGUFWriter(sys.argv[2], "granite")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["shared_intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_attention_scale(config["attention_multiplier"])
writer.add_embedding_scale(config["embedding_multiplier"])
writer.add_residual_scale(config["residual_multiplier"])
writer.add_logit_scale(config["logits_scaling"])

tokens = {
    index: (text, gguf.TokenType.NORMAL)
    for text, index in tokenizer["model"]["vocab"].items()
}
for added in tokenizer["added_tokens"]:
    kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    tokens[added["id"]] = (added["content"], kind)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("dbrx")
writer.add_token_list([tokens[index][0] for index in sorted(tokens)])
writer.add_token_types([tokens[index][1] for index in sorted(tokens)])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])


def add(name: str, weights: numpy.ndarray) -> None:
    kind = (
        gguf.GGMLQuantizationType.Q8_0
        if weights.ndim == 2
        else gguf.GGMLQuantizationType.F32
    )
    writer.add_tensor(
        names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind
    )


for name, stored in load_file(folder / "model.safetensors").items():
    weights = stored.astype(numpy.float32)
    count = heads.get(name.split(".")[-2])
    if count:
        # llama.cpp rotates neighbouring pairs, where the model's own code rotates halves.
        weights = (
            weights.reshape(count, 2, -1, weights.shape[1])
            .swapaxes(1, 2)
            .reshape(weights.shape)
        )
    if "input_linear" in name:
        for part, half in zip(
            ["gate_proj", "up_proj"], numpy.split(weights, 2), strict=True
        ):
            add(name.replace("shared_mlp.input_linear", f"mlp.{part}"), half)
    else:
        add(name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
