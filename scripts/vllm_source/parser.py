"""What `vllm serve` accepts. vLLM derives most flags from the annotations of its config classes."""

import ast
import re

from vllm_source.syntax import Declarations, Section, Sources, assignments, modules, texts_in

REGISTERED = ("kv-cache-dtype", "moe-backend", "spec-method", "speculative-config.method")
"""These are declared as any text for the sake of plugins. Without one, only their literals pass."""
FILLED_IN_BY_VLLM = ("ModelConfig", "ParallelConfig")


class Parser:
    def __init__(self, sources: Sources) -> None:
        self.commands = modules(sources, r"vllm/engine/arg_utils\.py|vllm/entrypoints/\w+/cli_args\.py")
        configs = modules(sources, r"vllm/config.*|vllm/\w+/chat_utils(/types)?\.py")
        self.declarations = Declarations([*configs, *self.commands])
        self.configs_are_strict = 'extra="forbid"' in sources.get("vllm/config/utils.py", "")
        self.pairs_enable_with_disable = "class EnableDisableAction" in "".join(sources.values())
        self.flags: Section = {}
        self.aliases: Section = {}
        self.keys: Section = {}
        self.values: Section = {}
        self.settings: dict[tuple[str, str], str] = {}
        """The flag or key that sets each field of each class."""
        nodes = [node for module in self.commands for node in ast.walk(module)]
        self.assigned = assignments(nodes)
        self.functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        # The integers that this function names also take 4k or 1G.
        self.special_cases = ast.unparse(self.functions["_compute_kwargs"])
        for node in nodes:
            self._add_explicit(node)
        for field in self.declarations.fields("FrontendArgs"):
            name = field.replace("_", "-")
            self._add([f"--{name}"], self._kind(name, "FrontendArgs", field, f"frontend_kwargs[{field!r}]"))

    def _add_explicit(self, node: ast.AST) -> None:
        if isinstance(node, ast.For) and "add_argument(arg," in ast.unparse(node):
            for name in re.findall(r"'(--[\w-]+)'", ast.unparse(node.iter)):
                self._add([name], "text", deprecated="deprecated=True" in ast.unparse(node))
        if not (isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".add_argument")):
            return
        names = [str(each.value) for each in node.args if isinstance(each, ast.Constant)]
        if not names or not names[0].startswith("--"):
            return
        options = {each.arg: ast.unparse(each.value) for each in node.keywords}
        derived = options.get(None, "")
        derived = ast.unparse(self.assigned[derived]) if derived in self.assigned else derived
        if action := re.search("BooleanOptional|store_", options.get("action", "")):
            kind = "switch" if action[0] == "store_" else "toggle"
        elif found := re.search(r"([\w()]+)\['(\w+)'\]", derived):
            call = ast.unparse(self.assigned[found[1]]) if found[1] in self.assigned else found[1]
            owner = re.sub(r"get_kwargs\((\w+)\)", r"\1", call)
            kind = self._kind(names[0][2:], owner, found[2], options[None])
        elif options.get("choices", "").startswith("[") and "+" not in options["choices"]:
            kind = " ".join(["choice", *sorted(texts_in(ast.parse(options["choices"])))])
        elif options.get("type") == "json.loads":
            kind = "object"
        else:
            kind = "optional" if options.get("nargs") == "'?'" else options.get("type", "")
            kind = kind if kind in ("int", "float", "optional") else "text"
        self._add(names, kind, deprecated=options.get("deprecated") == "True")

    def _add(self, names: list[str], kind: str, *, deprecated: bool = False) -> None:
        first, *others = (name.lstrip("-") for name in names)
        self.aliases |= dict.fromkeys(others, first)
        for name in (each[2:] for each in names if each.startswith("--")):
            self.flags[name] = f"deprecated {kind}" if deprecated else kind
            verb, _, rest = name.partition("-")
            if kind == "toggle" and self.pairs_enable_with_disable and verb in ("enable", "disable"):
                self.flags.setdefault(f"{'disable' if verb == 'enable' else 'enable'}-{rest}", "switch")

    def _kind(self, flag: str, owner: str, field: str, options: str) -> str:
        self.settings[owner, field] = flag
        types, literals = self.declarations.types(self.declarations.fields(owner)[field].annotation)
        has_own_parser = f"{options}['type']" in self.assigned
        if types & {"list", "tuple", "set"}:
            return "list"
        if flag in REGISTERED or (has_own_parser and not types):
            self._add_values(flag, literals)
            return "text"
        if config := self._config_among(types):
            return self._json(flag, config)
        if types and all(map(self._is_mapping, types)):
            return "object"
        if has_own_parser:
            return "text"
        if "bool" in types:
            return "optional" if types == {"bool", "str"} else "toggle"
        if not types:
            return " ".join(["choice", *sorted(literals)])
        if flag == "max-model-len" and "human_readable_int_or_auto" in self.special_cases:
            return "size-or-auto"
        if types == {"int"} and not literals:
            return "size" if repr(flag.replace("-", "_")) in self.special_cases else "int"
        return "float" if types == {"float"} and not literals else "text"

    def _json(self, name: str, config: ast.ClassDef) -> str:
        """Add the keys of a flag, or of a key, that takes this class. Return its kind."""
        if _may_rewrite_keys(config):
            return "object"
        for field, declaration in self.declarations.fields(config.name).items():
            key = f"{name}.{field}"
            self.settings.setdefault((config.name, field), key)
            self.keys[key] = ""
            types, literals = self.declarations.types(declaration.annotation)
            if len(types) == 1 and (inner := self._config_among(types - {*FILLED_IN_BY_VLLM})):
                self.keys[key] = self._json(key, inner)
            elif (key in REGISTERED or not types) and not _is_converted(config, declaration):
                self._add_values(key, literals)
        decorators = " ".join(map(ast.unparse, config.decorator_list))
        is_strict = "'forbid'" in decorators or (self.configs_are_strict and "extra=" not in decorators)
        creator = self.functions.get(f"create_{name.replace('-', '_')}")
        takes_dashes = creator is not None and "k.replace('-', '_')" in ast.unparse(creator)
        return "json" + " strict" * is_strict + " dashes" * takes_dashes

    def _add_values(self, name: str, literals: set[str]) -> None:
        self.values |= {f"{name}={literal}": "" for literal in literals - {"None"}}

    def _config_among(self, types: set[str]) -> ast.ClassDef | None:
        classes = self.declarations.classes
        return next((classes[name] for name in sorted(types & set(classes)) if name.endswith("Config")), None)

    def _is_mapping(self, name: str) -> bool:
        bases = self.declarations.classes[name].bases if name in self.declarations.classes else []
        return name == "dict" or any(ast.unparse(base).startswith("dict[") for base in bases)


def _may_rewrite_keys(config: ast.ClassDef) -> bool:
    """Say whether a validator hands on other data than it got, so that the fields do not tell the keys."""
    for function in _early_validators(config, "model_validator"):
        returned = {ast.unparse(node) for node in ast.walk(function) if isinstance(node, ast.Return)}
        data = function.args.args[1].arg
        if returned != {f"return {data}"} or re.search(r"\.pop\(|\bdel ", ast.unparse(function)):
            return True
    return False


def _is_converted(config: ast.ClassDef, field: ast.AnnAssign) -> bool:
    """Say whether the field may take other values than its annotation has."""
    validators = _early_validators(config, "field_validator")
    converted = [
        text for function in validators for node in function.decorator_list for text in texts_in(node)
    ]
    return ast.unparse(field.target) in converted or "SkipValidation" in ast.unparse(field.annotation)


def _early_validators(config: ast.ClassDef, decorator: str) -> list[ast.FunctionDef]:
    early = re.compile(rf"{decorator}\(.*mode='(before|wrap)'")
    functions = (node for node in config.body if isinstance(node, ast.FunctionDef))
    return [
        function
        for function in functions
        if any(early.match(ast.unparse(node)) for node in function.decorator_list)
    ]
