"""The memory formula, against published figures and sums worked out apart from it."""

import shlex
from dataclasses import replace

import pytest
from unit.test_check_helpers import A100, GIB, LLAMA, checker, serious, spelled, write_model

from ovenproof.advice.check import estimate, models, target
from ovenproof.advice.check.case import Case
from ovenproof.advice.check.target import Target, gpu_named
from ovenproof.advice.judge import judge
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.advice.vllm.memory import settings_of


@pytest.fixture(autouse=True)
def check(workspace, monkeypatch):
    return checker(workspace, monkeypatch)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cuda @0.10.1 --gpu h100-64gb", ["error weights-do-not-fit"]),
        ("vllm-openai --site marenostrum5", ["error kv-cache-too-small"]),
        ("cuda @0.10.1 --gpu h100-64gb --profile two-64gb", []),
        ("cuda @0.10.1.1 --gpu h100-80gb", ["warning kv-cache-too-small"]),
        ("cuda @0.10.1.1 --gpu h100-80gb +max-model-len=4096 +max-num-seqs=8", []),
        ("cuda @0.10.1 --gpu a100-80gb", []),
        ("rocm7 --gpu mi300x", []),
    ],
)
def test_the_formula_agrees_with_public_reports_on_gpt_oss_120b(check, line, expected):
    assert serious(check(spelled(line))) == expected


@pytest.mark.parametrize(("size", "published"), [("120b", 65_248_815_744), ("20b", 13_761_264_768)])
def test_built_in_weights_add_up_to_the_published_checkpoints(workspace, size, published):
    assert sums(workspace, models.built_in(f"/gpfs/models/gpt-oss-{size}")).weights == published


def sums(workspace, model, *sets):
    case = VllmCase(workspace.load("vllm-openai", *(f"serve.args.{each}" for each in sets)).recipe)
    return estimate.estimate(case, model, A100, settings_of(case, model, A100))


def test_sliding_layers_hold_their_window_alone(workspace):
    """vLLM's own figure, in https://github.com/vllm-project/vllm/issues/27508."""
    model = models.built_in("openai/gpt-oss-120b")
    assert round(sums(workspace, model, "max-num-batched-tokens=1024").cache / GIB, 2) == 4.54
    assert sums(workspace, model, "disable-hybrid-kv-cache-manager=true").cache == 9 * GIB


@pytest.mark.parametrize(
    ("config", "sets", "weights", "cache"),
    [
        ({}, [], 16, 1),  # 32 layers x 2 x 8 heads x 128 x 2 bytes x 8192 tokens
        ({}, ["dtype=float32"], 32, 2),
        ({}, ["kv-cache-dtype=fp8_e4m3", "quantization=fp8"], 8, 0.5),
        ({}, ["tensor-parallel-size=16"], 1, 1 / 8),
        ({}, ["pipeline-parallel-size=2", "cpu-offload-gb=3", "max-model-len=4K"], 5, 0.25),
        ({}, ["data-parallel-size=2"], 16, 1),
        ({"num_experts": 8}, ["data-parallel-size=2"], 8, 1),
        ({"sliding_window": 2048, "use_sliding_window": False}, [], 16, 1),
        ({"sliding_window": 2048, "sliding_window_pattern": 2}, [], 16, 0.75),
        ({"layer_types": ["linear_attention"] * 24 + ["full_attention"] * 8}, [], 16, 0.25),
        ({"hybrid_override_pattern": "M-M*" * 8}, [], 16, 0.25),
        ({"full_attention_interval": 4}, [], 16, 0.25),
        ({"kv_lora_rank": 448, "qk_rope_head_dim": 64}, ["tensor-parallel-size=2"], 8, 0.25),
        (
            {"rope_scaling": {"rope_type": "yarn", "factor": 4, "original_max_position_embeddings": 4096}},
            [],
            16,
            2,
        ),
        ({"text_config": {"num_hidden_layers": 64}}, [], 16, 2),
    ],
)
def test_a_folder_is_weighed_from_its_config_and_headers(workspace, config, sets, weights, cache):
    need = sums(workspace, models.read(write_model(workspace, "m", LLAMA | config)), *sets)
    assert (need.weights / GIB, need.cache / GIB) == (weights, cache)


def test_headers_tell_mxfp4_from_floats_and_other_integers(workspace):
    tensors = {
        "norm": ("F32", [10], 40),
        "down_proj_blocks": ("U8", [4, 16], 64),
        "down_proj_scales": ("U8", [4], 4),
        "qweight": ("I32", [5], 20),
    }
    assert models.read(write_model(workspace, "m", LLAMA, tensors)).weights == models.Weights(10, 128, 20)


def test_mxfp4_counts_as_bf16_where_the_server_expands_it(workspace):
    def memory(gpus, *sets):
        recipe = workspace.load("vllm-openai", "engine={name: transformers, version: null}", *sets).recipe
        return judge(
            Case(recipe, Target(A100, gpus, driver="595"), models.built_in(recipe.serve.model)), "launch"
        )

    (expanded,) = memory(1)
    assert (expanded.id, expanded.fix) == ("weights-do-not-fit", "--gpus 3")
    assert "217.6 GiB of weights (MXFP4 expanded to bf16)" in expanded.message
    assert serious(memory(3)) == serious(memory(1, "pip=kernels")) == []


@pytest.mark.parametrize("gpu", [each.name for each in target.known_gpus() if each.kind == "cuda"])
def test_a_model_far_too_large_is_given_enough_gpus(workspace, gpu):
    huge = replace(models.described(LLAMA, models.Weights(floats=200 * GIB)), dtype=None)

    def memory(*sets):
        case = Case(workspace.load("vllm-openai", *sets).recipe, Target(gpu_named(gpu), per_node=4), huge)
        return next(each for each in judge(case, "launch") if "Each card" in each.message)

    assert memory().id == "weights-do-not-fit"
    assert memory(*shlex.split(memory().fix)[1::2]).id == "memory-fits"


@pytest.mark.parametrize(
    ("file", "content", "expected"),
    [
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", ["error weights-corrupt"]),
        (
            "model.safetensors.index.json",
            '{"weight_map": {"a": "gone.safetensors"}}',
            ["error model-path-not-visible"],
        ),
        ("config.json", "[1, 2", ["error weights-corrupt"]),
        ("config.json", '{"num_hidden_layers": "many"}', []),
    ],
)
def test_a_damaged_folder_is_named_and_not_weighed(check, workspace, file, content, expected):
    workspace.write(f"llama/{file}", content)
    findings = check("cuda --gpu h200 --model llama")
    assert serious(findings) == expected
    assert "memory-unknown" in [each.id for each in findings]
