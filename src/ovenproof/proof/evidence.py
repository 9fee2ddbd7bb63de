"""Which verdicts speak of an image or a SIF, and whether they prove it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ovenproof.proof.subject import serve_key, stand_ins_now
from ovenproof.proof.verdict import Verdict
from ovenproof.recipe.schema import Recipe
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say


@dataclass(frozen=True)
class Evidence:
    verdicts: tuple[Verdict, ...]
    """The newest of each way that this exact artifact was tested, oldest first."""

    @property
    def proves(self) -> bool:
        return bool(self._passes)

    @property
    def _passes(self) -> list[Verdict]:
        return [each for each in self.verdicts if each.passed and not each.stand_ins]

    def covers_launch_of(self, recipe: Recipe) -> bool:
        """Whether a pass had the recipe's own settings, as far as its verdict tells."""
        return any(
            each.serve_key in (None, serve_key(recipe.model_copy(update={"serve": serve})))
            and (each.revision == serve.revision or None in (each.revision, serve.revision))
            for each in self._passes
            for serve in (recipe.serve, *recipe.profiles.values())
        )

    def require(self, what: str, remedy: str, *, unproven: bool) -> None:
        """Refuse an artifact that is not proven, unless `unproven` lets it through."""
        if self.proves:
            for failure in self.failures:
                how = failure.runtime + (f" with the profile {failure.profile}" if failure.profile else "")
                say(f"warning: {what} failed under {how}. That verdict is attached too.")
        elif unproven:
            say(f"warning: {what} {self.shortfall}. Its record will say that it is not proven.")
        else:
            raise OvenproofError(
                f"{what} {self.shortfall}, so nothing was published.",
                f"{remedy} --unproven publishes it anyway, and says so in its record.",
            )

    @property
    def failures(self) -> list[Verdict]:
        telling = (each for each in self.verdicts if each.judged_arithmetic or not each.stand_ins)
        return [each for each in telling if not each.passed]

    @property
    def shortfall(self) -> str:
        if self.failures:
            return f"failed its smoke test of {self.failures[-1].finished}"
        if self.verdicts:
            return f"was tested only with a stand-in {' and '.join(self.verdicts[-1].stand_ins)}"
        return "has had no smoke test"


def read(reports: Path) -> list[Verdict]:
    """Subfolders too, so that a job's runs/JOB/ can be copied in whole. Other files there are no evidence."""
    verdicts = []
    for path in sorted(reports.rglob("*.json")):
        try:
            verdicts.append(Verdict.model_validate_json(path.read_bytes()))
        except ValidationError:
            continue
    return verdicts


def as_of_now(verdict: Verdict, recipe: Recipe) -> Verdict:
    """Other weights in the recipe rebuild nothing, but make stand-ins of those that were tested."""
    outdated = stand_ins_now(verdict, recipe.profiles.get(verdict.profile or "", recipe.serve))
    added = [part for part in outdated if part not in verdict.stand_ins]
    return verdict.model_copy(update={"stand_ins": (*added, *verdict.stand_ins)}) if added else verdict


def of_image(verdicts: Iterable[Verdict], image_id: str) -> Evidence:
    """A test of the SIF that was converted from an image ran that image's files, and names its id."""
    return _newest(each for each in verdicts if each.image_id == image_id)


def of_sif(verdicts: Iterable[Verdict], sha256: str) -> Evidence:
    return _newest(each for each in verdicts if each.sif_sha256 == sha256)


def _newest(verdicts: Iterable[Verdict]) -> Evidence:
    """A later failure of the same test takes back a pass."""
    in_order = sorted(verdicts, key=lambda each: (each.finished, not each.passed))
    newest = {
        (each.runtime, each.profile, each.sif_sha256, each.stand_ins, each.judged_arithmetic): each
        for each in in_order
    }
    return Evidence(tuple(sorted(newest.values(), key=lambda each: each.finished)))
