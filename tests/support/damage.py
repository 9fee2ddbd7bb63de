"""Damages a canary as a faulty kernel might see it. It runs in an image that has torch.

python3 damage.py FOLDER FAULT    changes the canary in place
python3 damage.py FOLDER          prints each fault's drift, with Transformers in the server's place
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

# The end of the tensors' names, and what becomes of them.
TENSOR_FAULTS = {
    "sinks-zeroed": ("sinks", torch.zeros_like),
    "sinks-removed": ("sinks", lambda sinks: torch.full_like(sinks, -10_000)),
    "scales-shifted": ("_scales", lambda scales: scales.roll(1, dims=1)),
    "scales-times-2": ("_scales", lambda scales: scales + 1),
    "scales-times-8": ("_scales", lambda scales: scales + 3),
    "halves-swapped": ("_blocks", lambda blocks: blocks % 16 * 16 + blocks // 16),
    "experts-zeroed": ("down_proj_blocks", torch.zeros_like),
    "keys-a-tenth-off": ("k_proj.weight", lambda weight: weight * 1.1),
}
CONFIG_FAULTS = {"window-ignored": {"sliding_window": 512}}


def damage(folder, fault):
    if fault in CONFIG_FAULTS:
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | CONFIG_FAULTS[fault]))
        return
    ending, change = TENSOR_FAULTS[fault]
    tensors = load_file(folder / "model.safetensors")
    changed = {name: change(tensor) for name, tensor in tensors.items() if name.endswith(ending)}
    assert changed
    save_file(tensors | changed, folder / "damaged", {"format": "pt"})
    (folder / "damaged").replace(folder / "model.safetensors")


def drift(folder):
    """Load the checkpoint with Transformers' own reading of MXFP4."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
    from transformers.integrations.mxfp4 import convert_moe_packed_tensors

    tensors = load_file(folder / "model.safetensors")
    for name in [name.removesuffix("_blocks") for name in tensors if name.endswith("_blocks")]:
        tensors[name] = convert_moe_packed_tensors(
            tensors.pop(f"{name}_blocks"), tensors.pop(f"{name}_scales")
        )
    model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder), attn_implementation="eager")
    model = model.float()
    shapes = {name: tensor.shape for name, tensor in model.state_dict().items()}
    # Some releases return the experts' weights transposed.
    model.load_state_dict(
        {name: each if each.shape == shapes[name] else each.mT for name, each in tensors.items()}
    )

    tokenizer, differences = AutoTokenizer.from_pretrained(folder), []
    for question in json.loads((folder / "canary.json").read_text())["questions"]:
        tokens = torch.tensor(tokenizer.encode(question["prompt"]))
        found = model(tokens[None, :-1]).logits[0].log_softmax(-1).gather(1, tokens[1:, None])
        differences += (found[:, 0] - torch.tensor(question["prompt_logprobs"])).abs().tolist()
    return statistics.fmean(differences)


def drifts(canary):
    found = {"none": drift(canary)}
    for fault in [*TENSOR_FAULTS, *CONFIG_FAULTS]:
        with tempfile.TemporaryDirectory() as folder:
            damage(shutil.copytree(canary, Path(folder, "copy")), fault)
            found[fault] = drift(Path(folder, "copy"))
    return found


if __name__ == "__main__":
    if len(sys.argv) > 2:
        damage(Path(sys.argv[1]), sys.argv[2])
    else:
        with torch.no_grad():
            print(json.dumps(drifts(Path(sys.argv[1]))))
