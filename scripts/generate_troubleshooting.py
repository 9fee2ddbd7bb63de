"""Write docs/troubleshooting.md from the failure rules. Run it with the Python in .venv."""

from pathlib import Path

from ovenproof.advice.failure_rules import Rule, rules, topics

PAGE = Path(__file__).resolve().parents[1] / "docs" / "troubleshooting.md"

INTRODUCTION = """\
<!-- Written by scripts/generate_troubleshooting.py. Edit that, or the rules. -->
# Troubleshooting

```sh
ovenproof doctor                            # what can this host build and run?
ovenproof diagnose --log slurm-4117.out     # why did this fail?
docker logs vllm 2>&1 | ovenproof diagnose --log -
```

With `--json`, both print `{{"findings": [{{"id", "severity", "message", "fix", "place"}}]}}`.

## doctor

`doctor` changes nothing. It prints a row for each check, with a remedy, and exits 1 if any row is an error.

| Check | Error | Warning |
|---|---|---|
| `docker`, `podman` | neither answers, and there is no Apptainer | one is down, or closed to you |
| `buildkit` | | Docker's client cannot drive it |
| `apptainer`, `mksquashfs` | | one is missing, too old, or known to crash |
| `user-namespaces`, `fakeroot`, `fuse` | | running or building without root needs one that is off |
| `gpu-N` | | more than 8% of its memory is taken |
| `driver` | an NVIDIA card has none, or one before R525 | before R580, which CUDA 13 needs |
| `container-toolkit` | | Docker or Podman cannot pass an NVIDIA GPU |
| `amd-devices` | you cannot open /dev/kfd and /dev/dri | |
| `disk-*` | under 2 GB free in the project | under 50 GB free, or the folder is in memory |
| `shared-memory` | | under 1 GB free in /dev/shm |

The NVIDIA readings were tried on an H200. The AMD and toolkit checks have only met simulated hosts.

## diagnose

`diagnose` reads a build, conversion or server log, and exits 0 whenever it could read it. Failed builds,
conversions and smoke tests call it by themselves. It knows the {count} causes below, and reports in this
order:

1. Proven causes, as errors. The earliest comes first, and a cause hides the errors that it is known to bring.
2. `unknown`, with the first real error, when no rule accounts for it.
3. Suspects, as warnings: lines that healthy runs print too, in a run that failed or never got going.
4. Failures that the run outlived, as warnings: a crash before a restart, for example.

A healthy log gives no finding. For a log of 1 GB that mixes build output, prompts and requests,
`diagnose --log` takes 16 s and 49 MiB of memory on one x86-64 core.

On public reports that had not shaped the rules, the right cause came first for 119 of 139 (86%), over 49
causes. That is the sum of three rounds (45 of 57, 54 of 59, 20 of 23), each scored before its misses were
used to widen the rules. The reports were found by searching GitHub issues for a description of each cause.
The input was the error lines that they quote, not whole logs, and the causes are model-labelled. Many
reports share one wording, so expect less on a rare cause.

To add a cause, add a row with its source and an example to `src/ovenproof/advice/data/failures/`, then run
`scripts/generate_troubleshooting.py`. `failure_rules.py` describes the keys, and the tests check that each
example finds its own rule and that each `--set` loads.
"""


def row(rule: Rule) -> str:
    cells = (f"`{rule.id}`", f"{rule.cause}<br>`` {rule.example.strip()} ``", rule.advice)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def page() -> str:
    lines = [INTRODUCTION.format(count=len(rules()))]
    for topic in topics():
        lines += [f"### {topic.title}", "", "| Id | Cause, and a typical line | Fix |", "|---|---|---|"]
        lines += [*map(row, topic.rules), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
