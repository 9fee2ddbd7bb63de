"""`publish` says proven only for bytes that passed the recipe's own test and have not failed it since.

The subjects, keys, report files and judging are the product's. Builds and servers are not run: their ids are
counted, and a test's outcome is drawn.
"""

import itertools
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ovenproof.proof.probe.facts import amended, fingerprinted, with_sif
from ovenproof.proof.trial import Trial
from ovenproof.proof.verdict import Verdict
from ovenproof.recipe.site import Site
from ovenproof.run.placement import OnCluster
from ovenproof.run.runtimes import Artifact
from ovenproof.ship.job import job_of
from ovenproof.ship.shipment import judged
from ovenproof.workflows import artifacts, smoke
from support.serving import write_model
from support.workspace import Workspace

OUTCOMES = st.sampled_from(["passes", "passes", "fails"])
WEAKENINGS = st.sampled_from([None, None, None, "serve.smoke.skip=[tools]", "serve.env.A=b", "profile"])


class KilledError(Exception):
    pass


class Project(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.workspace = Workspace(Path(tempfile.mkdtemp()))
        self.model = write_model(self.workspace.root / "tiny")
        self.outputs = self.workspace.project.outputs("r")
        self.clock = itertools.count(10_000)
        self.image, self.sif, self.bundled, self.scripts = "image-0", None, None, []
        self.converted_from = {}
        self.history = []
        """What truly ran: the bytes, the test and whether it passed."""
        self.edit(responses=True, weights="a")

    def teardown(self):
        shutil.rmtree(self.workspace.root)

    @rule(responses=st.booleans(), weights=st.sampled_from("ab"))
    def edit(self, responses, weights):
        self.responses, self.weights = responses, weights
        serve = {"model": "../tiny", "smoke": {"responses": responses}}
        self.workspace.recipe(
            "r", {"base": "debian", "serve": serve, "profiles": {"ci": {"env": {"C": "i"}}}}
        )
        (self.model / "notes").write_text(weights)
        self.resolved = self.workspace.load("r")

    @rule(number=st.integers(0, 1))
    def build(self, number):
        self.image = f"image-{number}"

    @rule()
    def convert(self):
        self.sif = SimpleNamespace(path="r.sif", sha256=f"sif-{next(self.clock)}", image_id=self.image)
        self.converted_from[self.sif.sha256] = self.image

    @rule(
        runtime=st.sampled_from(["docker", "podman", "apptainer"]),
        weakening=WEAKENINGS,
        outcome=OUTCOMES | st.just("is killed"),
    )
    def smoke(self, runtime, weakening, outcome):
        if runtime == "apptainer" and (self.sif is None or self.sif.image_id != self.image):
            self.convert()
        artifact = Artifact.of_sif(self.sif) if runtime == "apptainer" else Artifact("r:key", self.image)
        sets, profile = ([], "ci") if weakening == "profile" else (list(filter(None, [weakening])), None)
        resolved = self.workspace.load("r", *sets, profile=profile)

        def run(trial, log):
            self.workspace.write(log, "")
            if outcome == "is killed":
                raise KilledError
            self.history.append((artifact.digest, (self.responses, self.weights, weakening), outcome))
            return self.verdict(trial.settings["about"], outcome)

        with (
            mock.patch.object(artifacts, "ensure", return_value=artifact),
            mock.patch.object(Trial, "run", run),
            mock.patch.object(smoke, "explanation", str),
            suppress(KilledError),
        ):
            smoke.prove(
                self.workspace.project, resolved, None, SimpleNamespace(name=runtime), smoke.SmokeOptions()
            )

    @precondition(lambda self: self.sif)
    @rule()
    def bundle(self):
        job = job_of(self.resolved, Site(), OnCluster(Site()), "r.sif", None, smoke_only=True)
        self.bundled = self.sif
        self.scripts.append((job.in_bundle_with(Artifact.of_sif(self.sif)).probe_settings, self.responses))

    @precondition(lambda self: self.scripts)
    @rule(age=st.integers(0, 1), more_flags=st.sampled_from([False, False, True]), outcome=OUTCOMES)
    def job(self, age, more_flags, outcome):
        """The script may be that of the bundle before, as after a wait in the queue."""
        script, responses = self.scripts[max(0, len(self.scripts) - 1 - age)]
        about = with_sif(amended(script["about"], [], more_flags), "r.sif", self.bundled.sha256)
        self.history.append((self.bundled.sha256, (responses, self.weights, more_flags or None), outcome))
        verdict = self.verdict(about, outcome)
        self.workspace.write(
            f"images/r/reports/{verdict.finished}/verdict.json", json.dumps(verdict.model_dump())
        )

    def verdict(self, about, outcome):
        mounts = fingerprinted(about["mounts"], {"/model": str(self.model)})
        found = {"passed": outcome == "passes", "finished": str(next(self.clock)), "mounts": mounts}
        return Verdict(**about | found, kind="text", seconds=1, checks=[{"name": "start", "seconds": 1}])

    def last_own_outcome(self, artifact):
        own = (self.responses, self.weights, None)
        outcomes = [outcome for ran, test, outcome in self.history if (ran, test) == (artifact, own)]
        return outcomes[-1] if outcomes else None

    @invariant()
    def publish(self):
        of_image, of_sif = judged(self.resolved, self.outputs, self.image, self.sif)
        if of_sif.proves:
            assert self.last_own_outcome(self.sif.sha256) == "passes"
        if of_image.proves:
            # A SIF has the files of the image that it was converted from.
            sifs = [verdict.sif_sha256 for verdict in of_image.own_passes if verdict.sif_sha256]
            assert all(self.converted_from[sha256] == self.image for sha256 in sifs)
            through_sif = "passes" if "passes" in map(self.last_own_outcome, sifs) else None
            assert (self.last_own_outcome(self.image) or through_sif) == "passes"
        PROVEN.append(of_image.proves)


PROVEN = []


def test_publish_says_proven_only_after_the_own_test_has_passed():
    run_state_machine_as_test(Project, settings=settings(max_examples=40, stateful_step_count=25))
    assert 0.05 < sum(PROVEN) / len(PROVEN) < 0.95, "the rule must be put to the test in both ways"
