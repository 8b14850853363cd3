"""Fetches a Llama or BERT model from Hugging Face, and writes it as the GGUF file that llama-server loads.

    to-gguf.py OWNER/NAME DOWNLOADS FILE

llama.cpp's own converter is in none of its packages, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401. It gives numpy the bfloat16 type.
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

Q8_0 = gguf.GGMLQuantizationType.Q8_0


def describe_llama(writer, config, tokenizer):
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens_of(tokenizer))
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def describe_bert(writer, config, tokenizer):
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")
    writer.add_token_list([word_piece(token) for token in tokens_of(tokenizer)])


def tokens_of(tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    return sorted(vocabulary, key=vocabulary.get)


def word_piece(token):
    """BERT marks the pieces that continue a word, and llama.cpp those that start one."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else "\u2581" + token


def with_pairs_adjacent(weights, heads):
    """Transformers rotates row i of a head with row i + half, and llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer, architecture, config, path):
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    with safe_open(path, "numpy") as file:
        for source in file.keys():
            if source.startswith(("pooler.", "embeddings.position_ids")):
                continue
            name = names.get_name(source, try_suffixes=(".weight", ".bias"))
            weights = file.get_tensor(source).astype(np.float32)
            if source.endswith("q_proj.weight"):
                weights = with_pairs_adjacent(weights, config["num_attention_heads"])
            if source.endswith("k_proj.weight"):
                weights = with_pairs_adjacent(weights, config["num_key_value_heads"])
            if architecture == gguf.MODEL_ARCH.LLAMA and weights.ndim == 2:
                writer.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)
            else:
                writer.add_tensor(name, weights)


def convert(model, downloads, target):
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(snapshot_download(model, cache_dir=downloads, allow_patterns=files))
    config, tokenizer = (json.loads((folder / name).read_bytes()) for name in files[:2])
    architecture, describe = {
        "llama": (gguf.MODEL_ARCH.LLAMA, describe_llama),
        "bert": (gguf.MODEL_ARCH.BERT, describe_bert),
    }[config["model_type"]]

    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    describe(writer, config, tokenizer)
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_token_types(
        [gguf.TokenType.CONTROL if id in special else gguf.TokenType.NORMAL for id in range(config["vocab_size"])]
    )
    add_weights(writer, architecture, config, folder / "model.safetensors")

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


convert(*sys.argv[1:])
