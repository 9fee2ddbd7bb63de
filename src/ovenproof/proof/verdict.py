"""The result of a smoke test: what was tested, and what the probe found."""

import json
import re
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

from pydantic import BaseModel, ConfigDict

from ovenproof.system.output import duration
from ovenproof.system.project import write_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Mounted(Frozen):
    """Something that the server read from outside its image. It is named, but not by a path of the host."""

    role: str
    name: str
    revision: str | None = None
    to: str


class Subject(Frozen):
    """What is being tested. The probe copies it into its verdict, which is thus whole on a cluster too."""

    version: Literal[1] = 1
    recipe: str | None = None
    profile: str | None = None
    runtime: str
    """docker, podman, apptainer, or url for a server that was running already."""
    url: str | None = None
    image: str | None = None
    image_id: str | None = None
    sif_sha256: str | None = None
    model: str | None = None
    revision: str | None = None
    mounts: tuple[Mounted, ...] = ()
    env: dict[str, str] = {}
    stand_ins: tuple[str, ...] = ()
    """What differed from the recipe as written, such as `model` or `base`. With any, it is no proof."""
    serve_key: str | None = None
    """A hash of the flags, variables and questions that were tested."""
    untried: tuple[str, ...] = ()
    """The routes and flags of the recipe that a canary left out."""


class Check(Frozen):
    name: str
    question: str = ""
    answer: str = ""
    fault: str | None = None
    seconds: float


class Verdict(Subject):
    passed: bool
    finished: str
    seconds: float
    command: tuple[str, ...] = ()
    offline: bool = False
    """Whether the server had no route to any network."""
    hardware: dict[str, Any] = {}
    checks: tuple[Check, ...]
    loads: tuple[dict[str, Any], ...] = ()
    """What `bench` measured after the checks."""

    @property
    def judged_arithmetic(self) -> bool:
        """Whether a canary compared log-probabilities. What fails there fails with the real model too."""
        return any(check.name == "prefill" for check in self.checks)

    def write(self, stem: Path) -> None:
        write_text(stem.with_name(f"{stem.name}.json"), json.dumps(self.model_dump(), indent=2) + "\n")
        write_text(stem.with_name(f"{stem.name}.xml"), self.junit())

    def __str__(self) -> str:
        lines = []
        for check in self.checks:
            result = f"FAILED: {check.fault}" if check.fault else "ok"
            lines.append(f"  {check.name:<12}{duration(check.seconds):>11}  {result}")
            exchange = (("asked", check.question), ("answered", check.answer))
            lines += [f"{label:>23}:  {_one_line(text)}" for label, text in exchange if text]
        others = [f"{mount.name} at {mount.to}" for mount in self.mounts if mount.role != "model"]
        if others:
            lines.append(f"  Mounted: {', '.join(others)}")
        if self.untried:
            lines.append(f"  Not tried: {', '.join(self.untried)}")
        tested = " ".join(
            filter(None, [self.recipe or self.url or self.image, self.model and f"with {self.model}"])
        )
        caveat = (
            f", on a stand-in {' and '.join(self.stand_ins)}: no proof of the recipe"
            if self.stand_ins
            else ""
        )
        return "\n".join(
            [*lines, f"{'PASSED' if self.passed else 'FAILED'} {tested} in {duration(self.seconds)}{caveat}"]
        )

    def junit(self) -> str:
        name = self.recipe or self.url or self.image or ""
        failures = sum(check.fault is not None for check in self.checks)
        counts = {"tests": len(self.checks), "failures": failures, "time": self.seconds}
        suites = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            suites, "testsuite", {key: str(n) for key, n in counts.items()}, name=name
        )
        for check in self.checks:
            title = f"{check.name}: {check.question}" if check.question else check.name
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=title, time=str(check.seconds)
            )
            if check.fault:
                ElementTree.SubElement(case, "failure", message=check.fault)
            ElementTree.SubElement(case, "system-out").text = check.answer
        ElementTree.indent(suites)
        return _NOT_XML.sub("\ufffd", ElementTree.tostring(suites, "unicode")) + "\n"


def _one_line(text: str) -> str:
    """A model's words must not drive the terminal."""
    return "".join(each for each in " ".join(text.split())[:300] if each.isprintable())
