"""Reading a config.json in full, or not at all."""

import pytest
from unit.test_check_helpers import LLAMA

from ovenproof.models.shape import shape_of
from ovenproof.models.shape.caches import Attention, Compressed, State
from ovenproof.models.shape.config import NotUnderstood

FULL = Attention(8, 256)
NEW = LLAMA | {"model_type": "not-in-transformers"}
LATENT = {"kv_lora_rank": 512, "qk_rope_head_dim": 64}
MAMBA = {"mamba_num_heads": 64, "mamba_head_dim": 64, "ssm_state_size": 128, "n_groups": 8, "conv_kernel": 4}
MAMBA_STATE = State(3 * (4096 + 2048), 4096 * 128, is_mamba=True)
BLOCKS = [{"attention": {"n_heads_in_group": 4}}] * 20 + [{"attention": {"no_op": True}}] * 12
KDA = {"kda_layers": list(range(1, 25)), "num_heads": 32, "head_dim": 128, "short_conv_kernel_size": 4}
ARCHITECTURES = {
    "dense": (NEW, {FULL: 32}),
    "one key for all heads": (NEW | {"multi_query": True}, {Attention(1, 256): 32}),
    "a window that is off": (LLAMA | {"sliding_window": 2048, "use_sliding_window": False}, {FULL: 32}),
    "a window as long as the context": (NEW | {"sliding_window": 8192}, {FULL: 32}),
    "Mistral's default window": (LLAMA | {"model_type": "mistral"}, {Attention(8, 256, 4096): 32}),
    "Mistral without it": (LLAMA | {"model_type": "mistral", "sliding_window": None}, {FULL: 32}),
    "windows in the upper layers": (
        LLAMA | {"model_type": "qwen2", "use_sliding_window": True, "max_window_layers": 20},
        {FULL: 20, Attention(8, 256, 4096): 12},
    ),
    "Gemma 3, which leaves out its pattern": (
        {"model_type": "gemma3", "text_config": {"model_type": "gemma3_text", "num_hidden_layers": 62}},
        {Attention(4, 512, 4096): 52, Attention(4, 512): 10},
    ),
    "Gemma 4's wider global heads": (
        {"model_type": "gemma4_text", "attention_k_eq_v": True, "num_global_key_value_heads": 2},
        {Attention(4, 512, 512): 25, Attention(2, 1024): 5},
    ),
    "layers that share a cache": (
        {"model_type": "gemma4_text", "num_kv_shared_layers": 18},
        {Attention(4, 512, 512): 10, Attention(4, 1024): 2},
    ),
    "Llama 4's chunks": ({"model_type": "llama4_text"}, {Attention(8, 256, 8192): 36, FULL: 12}),
    "LLaVA, which names only a type": (
        {"model_type": "llava", "text_config": {"model_type": "llama"}},
        {Attention(32, 256): 32},
    ),
    "DBRX's sections": (
        {"model_type": "dbrx", "d_model": 6144, "n_heads": 48, "attn_config": {"kv_n_heads": 8}},
        {FULL: 24},
    ),
    "MiMo's two kinds of head": (
        NEW
        | {"hybrid_layer_pattern": [0, 1] * 16, "sliding_window": 128}
        | {"head_dim": 192, "v_head_dim": 128, "swa_num_key_value_heads": 16},
        {Attention(8, 320): 16, Attention(16, 320, 128): 16},
    ),
    "a config for each block": (NEW | {"block_configs": BLOCKS}, {FULL: 20}),
    "a config for one layer": (
        NEW | {"per_layer_config": {"05": {"head_dim": 256}}},
        {FULL: 31, Attention(8, 512): 1},
    ),
    "latent": (NEW | LATENT, {Attention(1, 576): 32}),
    "latent, which vLLM expands": (
        LLAMA | {"model_type": "minicpm3", "num_key_value_heads": 32, "kv_lora_rank": 256},
        {Attention(32, 192): 32},
    ),
    "sparse latent": (
        NEW | LATENT | {"index_head_dim": 128, "indexer_types": ["full", "shared"] * 16},
        {Attention(1, 576, 0, 132, True): 16, Attention(1, 576, 0, 0, True): 16},
    ),
    "compressed": (
        {"model_type": "deepseek_v4", "num_hidden_layers": 3, "compress_ratios": [0, 4, 128, 0]},
        {Compressed(128, 0): 1, Compressed(128, 4): 1, Compressed(128, 128): 1},
    ),
    "gated delta net": (
        {"model_type": "qwen3_next"},
        {State(3 * 8192, 4096 * 128): 36, Attention(2, 512): 12},
    ),
    "Kimi's delta attention": (
        NEW | LATENT | {"linear_attn_config": KDA},
        {State(9 * 4096, 4096 * 128, "float32"): 24, Attention(1, 576): 8},
    ),
    "Nemotron's letters": (NEW | MAMBA | {"hybrid_override_pattern": "M-M*" * 8}, {MAMBA_STATE: 16, FULL: 8}),
    "Nemotron's list": (
        NEW | MAMBA | {"layers_block_type": ["mamba", "moe", "attention"], "num_hidden_layers": None},
        {MAMBA_STATE: 1, FULL: 1},
    ),
    "Jamba": ({"model_type": "jamba"}, {State(3 * 8192, 8192 * 16, is_mamba=True): 28, FULL: 4}),
    "an encoder": ({"model_type": "bert"}, {}),
}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_layer_is_given_its_own_cache(name):
    config, caches = ARCHITECTURES[name]
    assert shape_of(config).caches == caches


def test_what_a_config_leaves_out_comes_from_transformers():
    shape = shape_of({"model_type": "gemma3", "text_config": {"model_type": "gemma3_text"}})
    assert (shape.context.positions, shape.vocabulary, shape.ties_embeddings) == (131072, 262208, True)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"kv_compression_factor": 4}, "what kv_compression_factor"),
        ({"cross_attention_layers": [3, 8]}, "what cross_attention_layers"),
        ({"n_recurrent_loops": 4}, "what n_recurrent_loops"),
        ({"index_head_dim": 128}, "what index_head_dim"),
        ({"layer_types": ["full_attention", "telepathy"] * 16}, "kind 'telepathy'"),
        ({"layer_types": ["full_attention"]}, "1 of its 32 layers"),
        ({"layer_types": ["linear_attention"] * 32}, "size of its linear layers"),
        ({"sliding_window": 1024}, "which layers have a sliding window"),
        ({"compress_ratios": [16] * 32}, "another way than DeepSeek V4"),
        ({"per_layer_config": {"0": {"sliding_window": 9}}}, "what sliding_window"),
        ({"is_encoder_decoder": True}, "encoder with a decoder"),
        ({"vocab_size": None}, "no vocab_size"),
        ({"hidden_size": 1e308}, "hidden_size .* not a possible size"),
        ({"num_key_value_heads": -8}, "not a possible size"),
        ({"num_hidden_layers": 10**9}, "1000000000 layers"),
        ({"rope_scaling": {"factor": 1e308}}, "not a possible size"),
        ({"rope_scaling": "yarn"}, "unknown form"),
    ],
)
def test_a_config_that_is_half_understood_is_refused(change, reason):
    with pytest.raises(NotUnderstood, match=reason):
        shape_of(NEW | change)


def test_settings_that_leave_the_cache_alone_are_passed_over():
    harmless = {"attention_bias": True, "attn_logit_softcapping": 50.0, "use_cache": True, "kv_magic": None}
    assert shape_of(NEW | harmless) == shape_of(NEW)
