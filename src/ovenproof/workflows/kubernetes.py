"""Preparing a recipe for Kubernetes."""

from ovenproof.advice.gate import gate
from ovenproof.image import identity
from ovenproof.recipe.resolved import Resolved
from ovenproof.run.launch import launch
from ovenproof.run.placement import OnClaim
from ovenproof.ship.kubernetes import Deployment
from ovenproof.ship.record import published_reference
from ovenproof.system.project import Project


def deployment(
    project: Project, resolved: Resolved, image: str | None, claim: str | None, *, public: bool, force: bool
) -> Deployment:
    gate(project, resolved, concerns="launch", may_download=True, force=force)
    planned, serve = launch(resolved, OnClaim(claim)), resolved.recipe.serve
    image = image or published_reference(project, resolved)
    result = Deployment(
        planned,
        image or f"{identity.repository(resolved.name)}:{identity.LATEST}",
        serve.scale,
        serve.smoke.start_timeout,
        claim,
        public,
        image_is_local=image is None,
        user=resolved.recipe.user,
    )
    result.check(force=force)
    return result
