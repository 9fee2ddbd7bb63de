"""GGUF files for llama.cpp, written from a small real Llama model. The package `gguf` knows the format."""

import json
import struct

import gguf
import numpy


def read_tensors(path):
    """Read a safetensors file of bfloat16 values as float32, which numpy can hold."""
    content = path.read_bytes()
    (length,) = struct.unpack_from("<Q", content)
    header = json.loads(content[8 : 8 + length])
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        assert tensor["dtype"] == "BF16"
        start, end = (8 + length + offset for offset in tensor["data_offsets"])
        bits = numpy.frombuffer(content[start:end], numpy.uint16).astype(numpy.uint32) << 16
        yield name, bits.view(numpy.float32).reshape(tensor["shape"])


def interleaved(weight, heads):
    """Transformers rotates the two halves of a head against each other, and llama.cpp its neighbours."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def write_gguf(folder, path):
    """Convert SmolLM2 in `folder`."""
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in read_tensors(folder / "model.safetensors"):
        if (layer := name.split(".")[-2]) in heads:
            weight = interleaved(weight, heads[layer])
        kind = numpy.float16 if weight.ndim == 2 else numpy.float32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.astype(kind))
    return finish(writer, path)


def write_tiny_gguf(path):
    """Write a whole file that no server could use."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_token_list(["a", "b"])
    for name in ("first", "second"):
        writer.add_tensor(name, numpy.ones((16, 16), numpy.float32))
    return finish(writer, path)


def finish(writer, path):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
