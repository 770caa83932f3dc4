"""Run by Pyodide under Node: replaces each source file under /files with its bytecode."""

import ast
import marshal
import sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType

FILES, PACKAGES = Path("/files"), Path("/packages")
HEADER = MAGIC_NUMBER + bytes(12)  # with no source beside it, nothing checks the rest
DOCUMENTED = "bokeh/", "panel/"  # whose properties carry their documentation as an argument
SAME_LINE = 0b1_1101_000  # opens an entry of a line table (CPython's InternalDocs/code_objects.md)


def strip(statements: list[ast.stmt], documented: bool) -> None:
    """Leave out what is there for type checkers and for help(). A class's annotations may be its fields."""
    for index, node in enumerate(statements):
        match node:
            case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
                node.test = ast.copy_location(ast.Constant(False), node.test)
                node.body = [ast.copy_location(ast.Pass(), node)]
            case ast.FunctionDef(decorator_list=[ast.Name("overload") | ast.Attribute(attr="overload"), *_]):
                statements[index] = ast.copy_location(ast.Pass(), node)
            case ast.FunctionDef(decorator_list=[ast.Attribute(attr="register")]):
                pass  # singledispatch reads its annotations
            case ast.FunctionDef(args=given) | ast.AsyncFunctionDef(args=given):
                node.returns = None
                for each in *given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg:
                    if each:
                        each.annotation = None
            case ast.ClassDef() if documented:
                for member in node.body:
                    for each in getattr(getattr(member, "value", None), "keywords", []):
                        if each.arg in ("help", "doc") and isinstance(each.value, ast.Constant):
                            each.value.value = ""
        for block in "body", "orelse":
            strip(getattr(node, block, []), documented)


def without_lines(code: CodeType) -> CodeType:
    """A traceback then gives the line on which each function starts. Line tables are a sixth of a pack."""
    whole, rest = divmod(len(code.co_code) // 2, 8)  # an entry covers up to eight instructions
    table = bytes([SAME_LINE + 7, 0] * whole + [SAME_LINE + rest - 1, 0] * bool(rest))
    constants = (without_lines(each) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_linetable=table, co_consts=tuple(constants))


def compiled(name: str, source: bytes) -> CodeType:
    """The lab's own code keeps its line numbers, for reports of its faults."""
    tree = ast.parse(source, name) if b"->" in source or name.startswith(DOCUMENTED) else None
    if tree:
        strip(tree.body, name.startswith(DOCUMENTED))
    code = compile(tree or source, name, "exec", dont_inherit=True, optimize=2)  # which drops docstrings
    return code if name.startswith("lab/") else without_lines(code)


def main() -> None:
    sys.dont_write_bytecode = True
    if PACKAGES.is_dir():
        sys.path += [str(FILES), str(PACKAGES)]
        from lab.ui.templating import compile_templates

        compile_templates()
    for source in list(FILES.rglob("*.py")):
        code = compiled(source.relative_to(FILES).as_posix(), source.read_bytes())
        source.with_suffix(".pyc").write_bytes(HEADER + marshal.dumps(code))
        source.unlink()


if __name__ == "__main__":
    main()
