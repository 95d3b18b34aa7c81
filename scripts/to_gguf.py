"""Fetches a SmolLM2 model from Hugging Face and writes it as GGUF, in 8 bits, for llama.cpp.

llama.cpp's own converter is not packaged with its server, and needs PyTorch.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import deserialize

Weights: TypeAlias = NDArray[np.float32]

read_tensors: Callable[[bytes], list[tuple[str, dict[str, Any]]]] = deserialize


def fetch(model: str, name: str) -> Path:
    return Path(hf_hub_download(model, name))


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, model: str) -> None:
    folder = fetch(model, "tokenizer_config.json").parent
    tokenizer = json.loads(fetch(model, "tokenizer.json").read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.NORMAL}
    writer.add_token_types([kinds[token in special] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def from_bfloat16(tensor: dict[str, Any]) -> Weights:
    if tensor["dtype"] != "BF16":
        raise SystemExit(f"expected BF16 weights, found {tensor['dtype']}")
    upper_halves = np.frombuffer(tensor["data"], dtype="<u2").astype(np.uint32)
    return (upper_halves << 16).view(np.float32).reshape(tensor["shape"])


def interleave_halves(weights: Weights, heads: int) -> Weights:
    """Transformers rotates the two halves of a head against each other; llama.cpp, neighbours."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, model: str, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for source, tensor in read_tensors(fetch(model, "model.safetensors").read_bytes()):
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None:
            raise SystemExit(f"{source} is not a tensor of a Llama model")
        weights = from_bfloat16(tensor)
        if "q_proj" in source:
            weights = interleave_halves(weights, config["num_attention_heads"])
        if "k_proj" in source:
            weights = interleave_halves(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(
                name, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="such as HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    config = json.loads(fetch(arguments.model, "config.json").read_bytes())
    writer = gguf.GGUFWriter(arguments.output, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, arguments.model)
    add_weights(writer, arguments.model, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
