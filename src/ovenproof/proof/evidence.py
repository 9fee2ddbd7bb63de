"""What the verdicts on an image or a SIF amount to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ovenproof.proof.key import serve_key
from ovenproof.proof.own_test import OwnTest
from ovenproof.proof.verdict import Verdict
from ovenproof.recipe.resolved import Resolved
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say


@dataclass(frozen=True)
class Result:
    """A verdict, held against the recipe as it is now."""

    verdict: Verdict
    difference: str | None
    """How its test differs from the recipe's own."""
    is_stand_in: bool
    is_binding: bool
    """Whether its failure keeps the bytes from being published."""
    test: tuple[object, ...]
    """What is the same for two runs of one test on the same bytes."""

    @property
    def how(self) -> str:
        words = [f"under {self.verdict.runtime}", self.difference, f"at {self.verdict.finished}"]
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class Evidence:
    results: tuple[Result, ...] = ()
    """The verdicts that still hold, oldest first."""

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(result.verdict for result in self.results)

    @property
    def own_passes(self) -> list[Verdict]:
        return [result.verdict for result in self._passes if result.difference is None]

    @property
    def proves(self) -> bool:
        """Whether the bytes have passed the recipe's own test, and have not failed it since."""
        return bool(self.own_passes) and not self._binding_failures

    @property
    def caveat(self) -> str | None:
        """Why the bytes are not proven, or which proofs were skipped. The words follow an image's name."""
        if self._binding_failures:
            return f"failed its smoke test {self._binding_failures[-1].how}"
        if self.proves:
            skipped = self.own_passes[-1].skipped
            return f"passed without {', '.join(skipped)}, as the recipe says" if skipped else None
        if self._passes:
            return f"passed only {self._passes[-1].difference}"
        if self._failures:
            return f"failed its smoke test {self._failures[-1].how}"
        return f"was tested only {self.results[-1].difference}" if self.results else "has had no smoke test"

    @property
    def has_failed(self) -> bool:
        return bool(self._binding_failures or (self._failures and not self._passes))

    def require(self, what: str, remedy: str, *, unproven: bool) -> None:
        """Refuse bytes that have failed, or have passed no real test, unless `unproven` lets them through."""
        if self._binding_failures or not self._passes:
            if not unproven:
                raise OvenproofError(
                    f"{what} {self.caveat}, so nothing was published.",
                    f"{remedy} --unproven publishes it anyway, and says so in its record.",
                )
            say(f"warning: {what} {self.caveat}. Its record will say that it is not proven.")
            return
        if not self.proves:
            say(f"warning: {what} {self.caveat}. Its record will say that it is not proven. {remedy}")
        elif self.caveat:
            say(f"note: {what} {self.caveat}.")
        for failure in self._failures:
            say(f"warning: {what} failed {failure.how}. That verdict is attached too.")

    @property
    def _passes(self) -> list[Result]:
        return [result for result in self.results if result.verdict.passed and not result.is_stand_in]

    @property
    def _failures(self) -> list[Result]:
        """The failures that count. That of a stand-in counts only if a canary found wrong arithmetic."""
        failed = [result for result in self.results if not result.verdict.passed]
        return [result for result in failed if result.verdict.judged_arithmetic or not result.is_stand_in]

    @property
    def _binding_failures(self) -> list[Result]:
        return [result for result in self.results if result.is_binding and not result.verdict.passed]


@dataclass(frozen=True)
class Dossier:
    """All the verdicts of a recipe."""

    resolved: Resolved
    verdicts: Sequence[Verdict]

    def of_sif(self, sha256: str) -> Evidence:
        return _standing(self._result(each) for each in self.verdicts if each.sif_sha256 == sha256)

    def of_image(self, image_id: str | None, sif_sha256: str | None = None) -> Evidence:
        """Return what is known of an image, also from tests of its SIF.

        A failure of the SIF blocks the image only while the image itself is untested.
        """
        verdicts = self._on(image_id, sif_sha256)
        direct = [self._result(verdict) for verdict in verdicts if not verdict.sif_sha256]
        is_tested_itself = any(result.difference is None for result in direct)
        through_sif = [
            self._result(verdict, may_bind=not is_tested_itself) for verdict in verdicts if verdict.sif_sha256
        ]
        return _standing([*direct, *through_sif])

    def of_either(self, image_id: str | None, sif_sha256: str) -> Evidence:
        """Return what is known of a SIF, also from tests of the image that it was converted from."""
        verdicts = [each for each in self._on(image_id, sif_sha256) if each.sif_sha256 in (None, sif_sha256)]
        return _standing(map(self._result, verdicts))

    def _on(self, image_id: str | None, sif_sha256: str | None) -> list[Verdict]:
        return [
            verdict
            for verdict in self.verdicts
            if (image_id and verdict.image_id == image_id)
            or (sif_sha256 and verdict.sif_sha256 == sif_sha256)
        ]

    def _result(self, verdict: Verdict, *, may_bind: bool = True) -> Result:
        difference = self._own.difference(verdict)
        is_own = difference is None
        is_binding = may_bind and (is_own or self._written.difference(verdict) is None)
        test: list[object] = [verdict.runtime, verdict.sif_sha256]
        if not is_own:
            test += [
                is_binding,
                verdict.serve_key,
                verdict.profile,
                verdict.stand_ins,
                verdict.judged_arithmetic,
            ]
        if self.resolved.recipe.serve.model is None:  # Any model is its own, but each stands for itself.
            test.append(verdict.model)
        if is_own and self._sets_other_proofs:
            difference = "with other proofs than the recipe's files ask for"
        return Result(verdict, difference, bool(self._own.stand_ins(verdict)), is_binding, tuple(test))

    @cached_property
    def _own(self) -> OwnTest:
        return OwnTest(self.resolved.recipe)

    @cached_property
    def _written(self) -> OwnTest:
        """The test without --set, which must not hide a failure of it."""
        recipe, serve = self.resolved.recipe, self.resolved.written.serve
        return self._own if serve == recipe.serve else OwnTest(recipe.model_copy(update={"serve": serve}))

    @cached_property
    def _sets_other_proofs(self) -> bool:
        recipe = self.resolved.recipe
        serve = recipe.serve.model_copy(update={"smoke": self.resolved.written.serve.smoke})
        return serve_key(recipe) != serve_key(recipe.model_copy(update={"serve": serve}))


def _standing(results: Iterable[Result]) -> Evidence:
    """Keep the last run of each test, and a failure that only weaker runs have followed."""
    standing: list[Result] = []
    # Of two runs in one second, the failure counts.
    for result in sorted(results, key=lambda result: (result.verdict.finished, not result.verdict.passed)):
        standing = [earlier for earlier in standing if not _replaces(result, earlier)]
        standing.append(result)
    return Evidence(tuple(standing))


def _replaces(later: Result, earlier: Result) -> bool:
    if later.test != earlier.test:
        return earlier.verdict.passed and _casts_doubt(later, earlier.verdict)
    return earlier.verdict.passed or _is_as_strong(later.verdict, earlier.verdict)


def _casts_doubt(later: Result, passed: Verdict) -> bool:
    """Say whether a failure with other settings takes a pass back. Its cause may be the image's too."""
    failure = later.verdict
    if failure.passed or later.is_stand_in:
        return False
    return all(
        getattr(failure, part) == getattr(passed, part) for part in ("runtime", "sif_sha256", "profile")
    )


def _is_as_strong(later: Verdict, failure: Verdict) -> bool:
    """Say whether a later run could have found what an earlier one did."""
    if failure.drops_root and not later.drops_root:
        return False
    has_drifted = failure.drift and failure.drift.fault
    return not has_drifted or (later.drift is not None and later.against == failure.against)
