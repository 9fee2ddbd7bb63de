"""Makes a canary: a tiny model of a real architecture, and what a sound server must say with it.

    python3 in_image.py CONFIG_JSON >canary.tar

It runs inside the image, on the CPU. The weights come from a seed, and only the output layer is fitted, so
that the answers are words. The reference is Transformers' own class for the architecture, in float32.
"""

from __future__ import annotations

import json
import os
import random
import string
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers
from safetensors.torch import save_file

END = "<|endoftext|>"
VOCABULARY = 320
TOKENS = {"vocab_size": VOCABULARY, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
CAPITALS = {"Portugal": "Lisbon", "Japan": "Tokyo", "Kenya": "Nairobi", "Peru": "Lima"}
# Each question comes after this many letters, so that prompts end inside and beyond a window and a block.
PREAMBLES = (0, 40, 120, 300)
MXFP4_WEIGHTS = ("experts.gate_up_proj", "experts.down_proj")
MXFP4_VALUES = (0, 0.5, 1, 1.5, 2, 3, 4, 6)
MXFP4_BLOCK = 32
MXFP4_UNIT_SCALE = 127
# By how much each token of an answer leads the next likeliest, so that rounding cannot change it.
LEAD = 4


def make_tokenizer() -> Any:
    """Return a tokenizer with one token for each byte."""
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    spare = [f"<{number}>" for number in range(VOCABULARY - len(alphabet) - 1)]
    vocabulary = {token: number for number, token in enumerate([END, *alphabet, *spare])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END, pad_token=END)


def make_questions() -> dict[str, str]:
    """Return each prompt with its answer."""
    letters = random.Random(0)
    questions = {}
    for length, (country, capital) in zip(PREAMBLES, CAPITALS.items()):
        preamble = "".join(letters.choices(string.ascii_lowercase, k=length))
        questions[f"{preamble} The capital of {country} is".strip()] = f" {capital}"
    return questions


def random_weight(name: str, shape: Any) -> Any:
    """Size each weight so that it matters. Transformers' own start values leave most layers silent."""
    values = torch.randn(shape)
    if name.endswith("sinks"):
        return 4 + values
    if name.endswith("norm.weight"):
        return 1 + values / 8
    if name.endswith("bias"):
        return values / 8
    if name.endswith("embed_tokens.weight"):
        return values
    # A router that is sure of itself gives little weight to the expert that rounding may swap.
    gain = 3 if name.endswith("router.weight") else 1
    return gain * values / shape[-1] ** 0.5


def random_mxfp4(shape: Any) -> tuple[Any, Any, Any]:
    """Return experts' weights as a checkpoint's blocks and scales, and as the floats that those stand for."""
    experts, inputs, outputs = shape
    codes = torch.randint(16, (experts, outputs, inputs // MXFP4_BLOCK, MXFP4_BLOCK))
    exponents = torch.randint(-7, -4, codes.shape[:-1])
    values = torch.tensor([*MXFP4_VALUES, *(-value for value in MXFP4_VALUES)])
    floats = values[codes] * 2.0 ** exponents[..., None]
    blocks = codes[..., ::2] + 16 * codes[..., 1::2]
    scales = exponents + MXFP4_UNIT_SCALE
    return blocks.to(torch.uint8), scales.to(torch.uint8), floats.flatten(-2).transpose(1, 2)


def fill(model: Any) -> dict[str, Any]:
    """Give the model its weights, and return them as a checkpoint has them."""
    checkpoint = {}
    for name, parameter in model.named_parameters():
        if name.endswith(MXFP4_WEIGHTS):
            checkpoint[f"{name}_blocks"], checkpoint[f"{name}_scales"], floats = random_mxfp4(parameter.shape)
            parameter.copy_(floats)
        else:
            checkpoint[name] = random_weight(name, parameter.shape).bfloat16()
            parameter.copy_(checkpoint[name])
    return checkpoint


def tokens_of(tokenizer: Any, prompt: str, answer: str) -> tuple[Any, int]:
    """Return the tokens of a whole exchange, and how many of them are the prompt's."""
    asked = tokenizer.encode(prompt)
    return torch.tensor([*asked, *tokenizer.encode(answer), tokenizer.eos_token_id]), len(asked)


def fit_answers(model: Any, tokenizer: Any, questions: dict[str, str]) -> Any:
    """Change the output layer as little as gives each token of the answers its lead, and return it."""
    states, targets = [], []
    for prompt, answer in questions.items():
        tokens, asked = tokens_of(tokenizer, prompt, answer)
        states.append(model.model(tokens[None, :-1]).last_hidden_state[0, asked - 1 :])
        targets.append(tokens[asked:, None])
    state, target = torch.cat(states), torch.cat(targets)
    logits = state @ model.lm_head.weight.T
    wanted = logits.scatter(1, target, logits.amax(1, keepdim=True) + LEAD)
    weight = (model.lm_head.weight + (torch.linalg.pinv(state) @ (wanted - logits)).T).bfloat16()
    model.lm_head.weight.copy_(weight)
    return weight


def reference(model: Any, tokenizer: Any, prompt: str, answer: str) -> dict[str, Any]:
    """Return a question with the log-probabilities of its prompt, and of each letter at each step after."""
    tokens, asked = tokens_of(tokenizer, prompt, answer)
    logprobs = model(tokens[None, :-1]).logits[0].log_softmax(-1)
    if not logprobs[asked - 1 :].argmax(-1).equal(tokens[asked:]):
        sys.exit(f"error: on this image's torch, the canary does not answer{answer}")
    letters = {letter: tokenizer.encode(letter)[0] for letter in string.ascii_letters + string.digits}
    return {
        "prompt": prompt,
        "answer": answer,
        "prompt_logprobs": logprobs.gather(1, tokens[1:, None])[: asked - 1, 0].tolist(),
        "step_logprobs": [
            {letter: step[token] for letter, token in letters.items()}
            for step in logprobs[asked - 1 :].tolist()
        ],
    }


def write_canary(shape: dict[str, Any], folder: Path) -> None:
    config = transformers.AutoConfig.for_model(**shape, **TOKENS, tie_word_embeddings=False)
    model = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager").float().eval()
    torch.manual_seed(0)
    tokenizer, questions = make_tokenizer(), make_questions()
    checkpoint = fill(model)
    checkpoint["lm_head.weight"] = fit_answers(model, tokenizer, questions).contiguous()
    expected = [reference(model, tokenizer, prompt, answer) for prompt, answer in questions.items()]

    config.architectures = [type(model).__name__]
    config.torch_dtype = "bfloat16"
    if any(name.endswith("_blocks") for name in checkpoint):
        unquantized = [
            "model.layers.*.self_attn",
            "model.layers.*.mlp.router",
            "model.embed_tokens",
            "lm_head",
        ]
        config.quantization_config = {"quant_method": "mxfp4", "modules_to_not_convert": unquantized}
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    save_file(checkpoint, folder / "model.safetensors", {"format": "pt"})
    (folder / "canary.json").write_text(json.dumps({"version": 1, "questions": expected}))


def main(shape_json: str) -> None:
    # Whatever a library prints must stay out of the archive.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    torch.set_num_threads(1)  # More are no faster at this size, and crawl on a busy node.
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        write_canary(json.loads(shape_json), Path(folder))
        with output, tarfile.open(fileobj=output, mode="w|") as archive:
            for path in sorted(Path(folder).iterdir()):
                path.chmod(0o644)
                archive.add(path, path.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
