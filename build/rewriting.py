"""Changes to the pinned sources that spare a start some work. `pruning.toml` lists them."""

import ast
import re
from collections.abc import Iterator
from importlib.util import resolve_name

from .packs import PRUNING, Files, matches
from .tools import PINS, BuildError


def rewrite(files: Files) -> Files:
    """The files with their `edits` made, and each `late` module imported where it is used."""
    edited = {path: _edited(path, content) for path, content in files.items()}
    return edited | {path: _postponed(path, edited[path]) for path in files if path.endswith(".py")}


def _edited(path: str, content: bytes) -> bytes:
    for pattern, replacement in PRUNING["edits"].get(path, []):
        text = replacement.format_map(PINS["wheels"])
        content, count = re.subn(pattern.encode(), text.encode(), content, flags=re.MULTILINE)
        if not count:
            raise BuildError(f"{path} no longer holds {pattern!r}, which pruning.toml edits.")
    return content


def _postponed(path: str, content: bytes) -> bytes:
    """Each use of a late import becomes an expression that imports it. Lines keep their numbers."""
    tree = ast.parse(content)
    imports = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
    package = path.rpartition("/")[0].replace("/", ".")
    late = {alias: text for each in imports for alias, text in _late_imports(each, package)}
    if not late:
        return content
    nodes = list(ast.walk(tree))
    bound = [name for node in nodes for name in _bound_by(node)]
    changes: list[tuple[ast.expr | ast.stmt, str]] = []
    for statement in imports:
        before = len(statement.names)
        for alias in [each for each in statement.names if each in late]:
            (name,) = _bound_by(alias)
            uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
            if uses and bound.count(name) == 1:  # or else it is there for other modules, or may be shadowed
                changes += [(use, late[alias]) for use in uses]
                statement.names.remove(alias)
        if len(statement.names) < before:
            changes.append((statement, ast.unparse(statement) if statement.names else "pass"))
    lines = content.splitlines(keepends=True)
    for node, text in sorted(changes, key=lambda each: (each[0].lineno, each[0].col_offset), reverse=True):
        assert node.end_lineno
        first, last = node.lineno - 1, node.end_lineno - 1
        line = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [line, *[b"\n"] * (last - first)]
    return b"".join(lines)


def _late_imports(statement: ast.Import | ast.ImportFrom, package: str) -> Iterator[tuple[ast.alias, str]]:
    """Each late name in a statement, with an expression for its value."""
    for alias in statement.names:
        if isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            names = [module, f"{module}.{alias.name}"]
            text = f"__import__({module!r}, fromlist=[{alias.name!r}]).{alias.name}"
        else:
            names = [alias.name]
            text = f"__import__({alias.name!r}, fromlist={['__name__'] if alias.asname else []})"
        if any(matches(name, PRUNING["late"]) for name in names):
            yield alias, text


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.alias(name, asname):
            return [asname or name.partition(".")[0]]
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [name]
    defined = getattr(node, "name", None)  # by def, class, except or case
    return [defined] if isinstance(defined, str) else []
