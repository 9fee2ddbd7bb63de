"""A case, with what is known of the recipe's release of vLLM."""

from collections.abc import Mapping
from functools import cached_property

from packaging.version import Version
from pydantic import JsonValue

from ovenproof.advice.check.case import Case
from ovenproof.advice.findings import Severity
from ovenproof.advice.vllm import releases
from ovenproof.recipe import images

COMPATIBILITY = "VLLM_ENABLE_CUDA_COMPATIBILITY"


class VllmCase(Case):
    @cached_property
    def release(self) -> releases.Release:
        return releases.nearest(self.engine.based_on or self.version)

    @cached_property
    def is_in_table(self) -> bool:
        version = self.engine.based_on or self.version
        return version is not None and Version(Version(version).public) == Version(self.release.version)

    @property
    def refusal(self) -> Severity:
        """The severity of what the nearest release refuses. Another release may accept it."""
        return "error" if self.is_in_table else "warning"

    def expansions(self, flag: str) -> list[str]:
        """The flags that a spelling may stand for: argparse takes any beginning of a name."""
        known = [*self.release["flags"], *self.engine.flags]
        return [flag] if flag in known else [each for each in known if each.startswith(flag)]

    @cached_property
    def args(self) -> Mapping[str, JsonValue]:
        """The arguments as the server reads them, each under its flag's main name."""
        read = {}
        for flag, value in self.written_args.items():
            names = self.expansions(flag)
            name = names[0] if len(names) == 1 else flag
            read[self.release["aliases"].get(name, name)] = value
        return read

    @property
    def driver_bridge(self) -> str | None:
        is_official = images.OFFICIAL_CUDA.match(self.recipe.base)
        return COMPATIBILITY if is_official and COMPATIBILITY in self.release["variables"] else None
