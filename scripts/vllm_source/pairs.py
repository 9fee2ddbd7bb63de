"""Settings that need or exclude each other, from vLLM's own tests of the form `if a and not b: raise`."""

import ast
import re
from collections.abc import Iterator

from vllm_source.parser import Parser
from vllm_source.syntax import Section

OPERAND = re.compile(
    r"(?P<negated>not )?(?:(?:self|args)\.|getattr\(args, ')(?P<field>\w+)(?:', (?:None|False)\))?"
    r"(?: is not None|(?P<unset> is None))?"
)


def pairs(parser: Parser) -> Section:
    found: Section = {}
    for owner, function in _validators(parser):
        for test in _refusals(function):
            operands = [OPERAND.fullmatch(ast.unparse(operand)) for operand in test.values]
            if len(operands) != 2 or not all(operands):
                continue
            operands.sort(key=_is_missing)
            first, second = (_setting(parser, owner, operand["field"]) for operand in operands)
            if first and second and not _is_missing(operands[0]):
                found[f"{first} {'needs' if _is_missing(operands[1]) else 'excludes'} {second}"] = ""
    return found


def _validators(parser: Parser) -> Iterator[tuple[str | None, ast.FunctionDef]]:
    """Yield the functions that run at every start, each with its class if it is a config's."""
    for name in ("validate_parsed_serve_args", "create_engine_config"):
        yield None, parser.functions[name]
    for config in parser.declarations.classes.values():
        for node in config.body:
            if isinstance(node, ast.FunctionDef):
                decorators = " ".join(map(ast.unparse, node.decorator_list))
                if node.name == "__post_init__" or "model_validator" in decorators:
                    yield config.name, node


def _refusals(function: ast.FunctionDef) -> Iterator[ast.BoolOp]:
    for statement in function.body:
        match statement:
            case ast.If(test=ast.BoolOp(op=ast.And()) as test, body=[ast.Raise()]):
                yield test


def _is_missing(operand: re.Match[str]) -> bool:
    return bool(operand["negated"] or operand["unset"])


def _setting(parser: Parser, owner: str | None, field: str) -> str | None:
    """Return the flag or key of a field, if the field is off unless that turns it on."""
    if owner is None:
        flag = field.replace("_", "-")
        return flag if flag in parser.flags else None
    declaration = parser.declarations.fields(owner).get(field)
    is_off = declaration and declaration.value and ast.unparse(declaration.value) in ("None", "False")
    is_assigned = f"self.{field} = " in ast.unparse(parser.declarations.classes[owner])
    return parser.settings.get((owner, field)) if is_off and not is_assigned else None
