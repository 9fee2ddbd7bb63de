"""Preparing a recipe for Kubernetes."""

from ovenproof.advice.gate import gate
from ovenproof.image import identity
from ovenproof.proof.evidence import Evidence
from ovenproof.recipe.resolved import Resolved
from ovenproof.run.launch import launch
from ovenproof.run.placement import OnClaim
from ovenproof.run.users import user_in_pod
from ovenproof.ship.kubernetes import Deployment
from ovenproof.ship.record import published_reference
from ovenproof.system.containers import unless_root
from ovenproof.system.output import say
from ovenproof.system.project import Project
from ovenproof.workflows.standing import evidence_for_pod


def deployment(
    project: Project, resolved: Resolved, image: str | None, claim: str | None, *, public: bool, force: bool
) -> Deployment:
    gate(project, resolved, concerns="launch", may_download=True, force=force)
    planned, serve = launch(resolved, OnClaim(claim)), resolved.recipe.serve
    pullable = image or published_reference(project, resolved)
    image = pullable or f"{identity.repository(resolved.name)}:{identity.LATEST}"
    evidence = evidence_for_pod(project, resolved, image)
    result = Deployment(
        planned,
        image,
        serve.scale,
        serve.smoke.start_timeout,
        claim,
        public,
        image_is_local=pullable is None,
        user=_user(project, resolved, evidence),
    )
    result.check(force=force)
    _tell_of_tests(result, evidence)
    return result


def _user(project: Project, resolved: Resolved, evidence: Evidence) -> str:
    """Return who runs the pod. A user's name becomes a number if a test of the image has shown that."""
    image_user = unless_root(resolved.recipe.user or identity.known_pins(project, resolved).user)
    user = user_in_pod(resolved.recipe, image_user)
    numbers = [verdict.user for verdict in evidence.verdicts if verdict.user and not verdict.sif_sha256]
    return str(numbers[-1]) if user[:1].isalpha() and numbers else user


def _tell_of_tests(planned: Deployment, evidence: Evidence) -> None:
    if evidence.caveat:
        say(f"warning: {planned.image} {evidence.caveat}. A pod serves without a test.")
    tested_users = {verdict.user or 0 for verdict in evidence.own_passes}
    if evidence.proves and planned.uid is not None and planned.uid not in tested_users:
        say(f"warning: the pod runs as user {planned.uid}, but it was tested as user {min(tested_users)}.")
