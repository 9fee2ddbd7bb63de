"""Loads, plans and renders a recipe through the public calls."""

from pathlib import Path

from ovenproof.recipe.load import load
from ovenproof.render.definition import definition
from ovenproof.render.dockerfile import dockerfile
from ovenproof.render.plan import plan
from ovenproof.system.errors import InputError, Interrupted, OvenproofError, Problem
from ovenproof.system.project import Project
from ovenproof.tasks import collection

project = Project(Path.cwd())
ours = load(project, "ours", ["env.TEAM=speech"], profile="short")
print(ours.name, ours.path.name, ours.profile, ours.recipe.serve.args["max-model-len"])

planned = plan(ours.name, ours.recipe)
print('ENV TEAM="speech"' in dockerfile(planned), "export TEAM=speech" in definition(planned))
print("smoke" in collection(project.root).tasks)

try:
    load(project, "ours", sets=["bsae=debian"])
except InputError as error:
    print(isinstance(error.problems[0], Problem), error.problems[0].place)
try:
    load(project, "absent")
except OvenproofError as error:
    print(error.cause, Interrupted(2).exit_status)
