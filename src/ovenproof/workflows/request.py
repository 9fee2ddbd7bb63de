"""What the flags of a task that launches a server come to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ovenproof.models.model import is_same, local_folder, public_name, required, with_model
from ovenproof.proof.verdict import Subject, serve_key
from ovenproof.recipe import selection
from ovenproof.recipe.load import load
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.recipe.site import Site, load_site
from ovenproof.recipe.validate import is_folder
from ovenproof.system.errors import OvenproofError
from ovenproof.system.project import Project
from ovenproof.workflows.check import gate


@dataclass(frozen=True)
class Request:
    project: Project
    sets: Sequence[str] = ()
    profile: str | None = None
    model: str | None = None
    site_name: str | None = None
    force: bool = False

    @property
    def site(self) -> Site | None:
        return load_site(self.project, self.site_name) if self.site_name else None

    def recipe(self, reference: str | None) -> NamedRecipe:
        return with_model(selection.one(self.project, reference, self.sets, self.profile), self.model)

    def recipe_on_this_host(self, reference: str | None) -> NamedRecipe:
        """On one of the site's own machines, the site's copy of the model is used."""
        named = self.recipe(reference)
        copy = copy_at(self.site, named)
        return with_model(named, str(copy)) if copy and Path(copy).is_dir() else named

    def check(self, named: NamedRecipe, *, on_this_host: bool) -> None:
        folder = local_folder(named.recipe.serve)
        gate(
            named,
            concerns="launch",
            site=self.site,
            on_this_host=on_this_host,
            model_folder=folder,
            force=self.force,
        )

    def subject(self, named: NamedRecipe, runtime: str) -> Subject:
        return Subject(
            recipe=named.name,
            profile=named.profile,
            runtime=runtime,
            model=public_name(required(named.recipe.serve)),
            revision=named.recipe.serve.revision,
            stand_ins=self._stand_ins(named),
            serve_key=serve_key(named.recipe.serve),
        )

    def _stand_ins(self, named: NamedRecipe) -> tuple[str, ...]:
        written = named.recipe
        with suppress(OvenproofError):  # A file that is whole only with --set has nothing to differ from.
            written = load(self.project, str(named.path), (), named.profile).recipe
        same = {
            "model": written.serve.model is None
            or is_same(public_name(written.serve.model), public_name(required(named.recipe.serve))),
            "base": written.base == named.recipe.base,
        }
        return tuple(part for part, matches in same.items() if not matches)


def copy_at(site: Site | None, named: NamedRecipe) -> PurePosixPath | None:
    """Where the site keeps the recipe's model, if it has a folder for models."""
    model = named.recipe.serve.model
    if site and site.models and model and not is_folder(model):
        return PurePosixPath(site.models, model.rpartition("/")[2])
    return None
