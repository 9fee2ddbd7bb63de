"""A release's files, and the declarations in them."""

import ast
import re
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

Sources = dict[str, str]
Section = dict[str, str]
WANTED = re.compile(r"(vllm|transformers/models/auto)/.*\.py|docker/Dockerfile|PKG-INFO|[^/]+/METADATA")


def read_archive(path: Path) -> Sources:
    """Return the files that the table is made from, by their path in the project."""
    if path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            return {name: wheel.read(name).decode() for name in wheel.namelist() if WANTED.fullmatch(name)}
    with tarfile.open(path) as sdist:
        return {
            name: file.read().decode()
            for member in sdist
            if WANTED.fullmatch(name := member.name.partition("/")[2]) and (file := sdist.extractfile(member))
        }


def modules(sources: Sources, pattern: str) -> list[ast.Module]:
    return [ast.parse(text) for name, text in sorted(sources.items()) if re.fullmatch(pattern, name)]


def assignments(nodes: Sequence[ast.AST]) -> dict[str, ast.expr]:
    return {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target): node.value
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
    }


def declared(sources: Sources, pattern: str) -> dict[str, ast.expr]:
    """Return what the modules that match assign at their top level."""
    return assignments([node for module in modules(sources, pattern) for node in module.body])


def texts_in(node: ast.AST) -> list[str]:
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [constant for constant in constants if isinstance(constant, str)]


def keys_of(node: ast.expr) -> list[str]:
    """Return the keys of a mapping that is written as a display, or as a call with keywords."""
    if isinstance(node, ast.Call):
        return [keyword.arg for keyword in node.keywords if keyword.arg]
    return [str(key.value) for key in node.keys if isinstance(key, ast.Constant)]


class Declarations:
    """The classes and type aliases of some modules."""

    def __init__(self, parsed: Sequence[ast.Module]) -> None:
        top = [node for module in parsed for node in module.body]
        self.classes = {node.name: node for node in top if isinstance(node, ast.ClassDef)}
        self.type_aliases = assignments(top)

    def fields(self, name: str) -> dict[str, ast.AnnAssign]:
        if name not in self.classes:
            return {}
        node = self.classes[name]
        inherited = {
            key: field for base in node.bases for key, field in self.fields(ast.unparse(base)).items()
        }
        return inherited | {
            ast.unparse(field.target): field
            for field in node.body
            if isinstance(field, ast.AnnAssign) and not ast.unparse(field.annotation).startswith("ClassVar")
        }

    def types(self, annotation: ast.expr) -> tuple[set[str], set[str]]:
        """Return the types in a union other than None, and the values of its literals."""
        members = set(self._members(annotation)) - {"None", "torch.dtype"}  # No command line can spell one.
        literals = {member for member in members if member.startswith("=")}
        return members - literals, {literal[1:] for literal in literals}

    def _members(self, node: ast.expr) -> Iterator[str]:
        """Yield the members of a union. A literal's values come with `=` before them."""
        if isinstance(node, ast.BinOp | ast.Tuple):
            for each in node.elts if isinstance(node, ast.Tuple) else (node.left, node.right):
                yield from self._members(each)
        elif isinstance(node, ast.Subscript):
            outer = ast.unparse(node.value)
            inner = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            if outer == "Literal":
                for each in inner:
                    yield from [f"={each.value}"] if isinstance(each, ast.Constant) else self._members(each)
            elif outer in ("Optional", "Union", "SkipValidation", "Annotated"):
                yield from self._members(inner[0] if outer == "Annotated" else node.slice)
            else:
                yield outer
        elif (name := ast.unparse(node)) in self.type_aliases:
            yield from self._members(self.type_aliases[name])
        else:
            yield name.strip("'")
