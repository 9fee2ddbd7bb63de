"""The names that vLLM keeps outside its parser."""

import ast
import re

from vllm_source.syntax import Section, Sources, assignments, declared, keys_of, modules, texts_in

QUANTIZATION = "vllm/model_executor/layers/quantization"


def variables(sources: Sources) -> Section:
    """Those that envs.py declares, and those that other modules read for themselves."""
    in_envs = re.findall(r'^    "(VLLM_\w+)":', sources["vllm/envs.py"], re.MULTILINE)
    read = re.findall(
        r"""(?:getenv\(|environ\.get\(|environ\[)\s*["'](VLLM_\w+)""", "".join(sources.values())
    )
    return dict.fromkeys([*in_envs, *read], "")


def backends(sources: Sources) -> Section:
    files = r"vllm/(platforms/interface|.*attention/backends/registry)\.py"
    return dict.fromkeys(_members(sources, files, "_Backend", "AttentionBackendEnum"), "")


def quantizations(sources: Sources) -> Section:
    """The least compute capability of each method, where it is a constant."""
    found: Section = {}
    for module in modules(sources, rf"{QUANTIZATION}/(\w+|(\w+)/\2)\.py"):
        for node in module.body:
            returned = {
                each.name: each.body[-1].value.value
                for each in (node.body if isinstance(node, ast.ClassDef) else [])
                if isinstance(each, ast.FunctionDef)
                and isinstance(each.body[-1], ast.Return)
                and isinstance(each.body[-1].value, ast.Constant)
            }
            if isinstance(least := returned.get("get_min_capability"), int) and "get_name" in returned:
                found[str(returned["get_name"])] = str(max(least, 0) / 10)
    return found


def values(sources: Sources) -> dict[str, list[str]]:
    """Return what each setting takes that vLLM looks up in a registry."""
    loaders = declared(sources, r"vllm/model_executor/model_loader/__init__\.py")
    found = {
        "tool-call-parser": _parsers(sources, "Tool"),
        "reasoning-parser": _parsers(sources, "Reasoning"),
        "quantization": _quantization_methods(sources),
    }
    if "_LOAD_FORMAT_TO_MODEL_LOADER" in loaders:  # Before that, the parser had its choices.
        found["load-format"] = keys_of(loaders["_LOAD_FORMAT_TO_MODEL_LOADER"])
    if "def parse_reasoning_parser" in sources["vllm/engine/arg_utils.py"]:
        found["reasoning-parser"].append("none")
    if modes := _members(sources, r"vllm/config/compilation\.py", "CUDAGraphMode"):
        found["compilation-config.cudagraph_mode"] = modes
    return found


def architectures(sources: Sources) -> Section:
    registry = declared(sources, r"vllm/model_executor/models/registry\.py")
    groups = (ast.unparse(group) for group in registry["_VLLM_MODELS"].values)
    return {name: "" for group in groups for name in keys_of(registry[group])}


def model_types(sources: Sources, transformers: Sources) -> Section:
    """Return the types of config that load with no remote code, in vLLM or in this Transformers."""
    own = declared(sources, r"vllm/transformers_utils/config\.py")
    registries = [own[name] for name in own if re.fullmatch(r"_CONFIG_REGISTRY\w*", name)]
    # Transformers fills its mapping in several statements, and pairs each type with a class's name.
    text = "".join(
        text for name, text in transformers.items() if re.search(r"configuration_auto|mappings", name)
    )
    in_transformers = re.findall(r"""["']([\w.-]+)["'][,:]\s*["']\w+Config["']""", text)
    if "llama" not in in_transformers:
        raise SystemExit("Found no model types: Transformers has moved them, and this script has to follow.")
    return dict.fromkeys(
        [*in_transformers, *(name for registry in registries for name in keys_of(registry))], ""
    )


def cuda(sources: Sources) -> str | None:
    """Return the CUDA version of the release's default image and wheel. A wheel does not say it."""
    found = re.search(r"^ARG CUDA_VERSION=(\d+\.\d+)", sources.get("docker/Dockerfile", ""), re.MULTILINE)
    return found and found[1]


def _parsers(sources: Sources, kind: str) -> list[str]:
    """They are in a mapping, and before that each had a decorator."""
    packages = declared(sources, r"vllm/(.*tool_parsers|reasoning)/__init__\.py")
    if mapping := packages.get(f"_{kind.upper()}_PARSERS_TO_REGISTER"):
        return keys_of(mapping)
    decorator = re.compile(rf"^@{kind}ParserManager\.register_module(\(.*?\))", re.MULTILINE | re.DOTALL)
    calls = decorator.findall("\n".join(sources.values()))
    return [name for arguments in calls for name in texts_in(ast.parse(arguments))]


def _quantization_methods(sources: Sources) -> list[str]:
    """A method may also answer to a name that is not listed, as GPTQ does to `marlin`."""
    listed = texts_in(declared(sources, rf"{QUANTIZATION}/__init__\.py")["QuantizationMethods"])
    comparisons = [
        node
        for module in modules(sources, rf"{QUANTIZATION}/\w*(awq|gptq)\w*\.py")
        for node in ast.walk(module)
        if isinstance(node, ast.Compare) and ast.unparse(node.left) == "user_quant"
    ]
    return [*listed, *(name for comparison in comparisons for name in texts_in(comparison))]


def _members(sources: Sources, pattern: str, *enums: str) -> list[str]:
    return [
        name
        for module in modules(sources, pattern)
        for node in module.body
        if isinstance(node, ast.ClassDef) and node.name in enums
        for name in assignments(node.body)
    ]
