"""Preparing a recipe for Kubernetes."""

import re
from pathlib import Path

from ovenproof.image import identity
from ovenproof.models import model
from ovenproof.recipe.validate import is_folder
from ovenproof.run.launch import launch
from ovenproof.ship.kubernetes import Deployment
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say
from ovenproof.workflows.publish import published_reference
from ovenproof.workflows.request import Request


def deployment(
    request: Request, reference: str | None, image: str | None, claim: str | None, *, public: bool
) -> Deployment:
    named = request.recipe(reference)
    request.check(named, on_this_host=False)
    serve = named.recipe.serve
    source = model.required(serve)
    planned = launch(named, Path(source) if is_folder(source) else None)
    if claim and not re.fullmatch(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", claim):
        raise OvenproofError(f"'{claim}' cannot name a claim.", "`kubectl get pvc` lists the names.")
    if image and re.search(r"\s|://", image):
        raise OvenproofError(f"'{image}' is not an image's name.", "Write it as HOST/PATH/NAME:TAG.")
    if planned.weights and not claim:
        raise OvenproofError(
            f"A pod cannot see the folder {source}.",
            f"Copy it to the top of a volume as {planned.weights.name}, and give that volume's --claim.",
        )

    image = image or published_reference(request.project, named)
    is_local = image is None
    if image is None:
        image = f"{identity.repository(named.name)}:{identity.LATEST}"
        say(f"warning: no cluster can pull {image}. Run `publish` first, or give --image.")
    if not claim:
        say("warning: every new pod will download the model. To keep it on a volume, give --claim.")
    server = planned.server.distribution
    if public and not planned.server.api_key_variable and not request.force:
        raise OvenproofError(
            f"{server} has no authentication, so --public would let anyone use it.",
            "Put a gateway that asks for a key in front, or add --force.",
        )
    if not planned.server.api_key_variable:
        say(f"warning: {server} has no authentication, so whatever reaches the service can use it.")
    elif public:
        say(f"warning: {server} asks for the key under /v1 alone. Block other routes, such as /invocations.")
    return Deployment(planned, image, serve.scale, serve.smoke.start_timeout, claim, public, is_local)
