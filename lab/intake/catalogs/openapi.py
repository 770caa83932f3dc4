"""OpenAPI 3 and Swagger 2. Each operation is a tool, whose inputs are its parameters and its body."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lab.core.errors import InputError

METHODS = "get", "put", "post", "delete", "options", "head", "patch", "trace", "query"
DEEPEST_REFERENCE = 4  # references within references; in some APIs every schema leads to every other
DEEPEST = 60
MOST_VALUES = 5_000_000
NOT_SCHEMA = "name", "in", "required", "schema", "content", "style", "explode", "examples"


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _schema(holder: dict[str, Any]) -> dict[str, Any]:
    """The schema of a parameter or a body."""
    content = _table(holder.get("content"))
    media = _table(content.get("application/json") or next(iter(content.values()), None))
    return _table(holder.get("schema") or media.get("schema"))


class Api:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document, self._values = document, 0

    def _target(self, node: Any) -> dict[str, Any]:
        """What a reference within the file leads to. Other files are not opened."""
        reference = _table(node).get("$ref")
        target: Any = self._document
        if not isinstance(reference, str) or not reference.startswith("#/"):
            return {}
        for step in unquote(reference[2:]).split("/"):
            key = step.replace("~1", "/").replace("~0", "~")
            target = (
                dict(zip(map(str, range(99)), target, strict=False)) if _list(target) else _table(target)
            ).get(key, {})
        return _table(target)

    def _followed(self, node: Any) -> dict[str, Any]:
        for _ in range(DEEPEST_REFERENCE):
            if target := self._target(node):
                node = {key: value for key, value in node.items() if key != "$ref"}
                node = target | node
        return _table(node)

    def _written_out(self, node: Any, seen: set[str], references: int = 0, depth: int = 0) -> Any:
        """Each schema is written out once in a tool, so one that holds itself ends."""
        self._values += 1 + (len(node) // 100 if isinstance(node, str) else 0)
        if self._values > MOST_VALUES:
            raise InputError(f"Its operations pass the limit of {MOST_VALUES:,} values. Give fewer of them.")
        if depth > DEEPEST:
            return None
        if isinstance(node, list):
            return [self._written_out(each, seen, references, depth + 1) for each in node]
        if not isinstance(node, dict):
            return node
        if references < DEEPEST_REFERENCE and (target := self._target(node)) and node["$ref"] not in seen:
            seen.add(node["$ref"])
            beside = {key: value for key, value in node.items() if key != "$ref"}
            return self._written_out(target | beside, seen, references + 1, depth)
        return {key: self._written_out(each, seen, references, depth + 1) for key, each in node.items()}

    def _inputs(self, item: dict[str, Any], operation: dict[str, Any]) -> dict[str, Any]:
        given = map(self._followed, _list(item.get("parameters")) + _list(operation.get("parameters")))
        # An operation's parameter overrides its path's of the same name and place.
        parameters = list({(str(each.get("name")), str(each.get("in"))): each for each in given}.values())
        body = self._followed(operation.get("requestBody"))
        body = next((each for each in parameters if each.get("in") == "body"), body)  # Swagger's
        properties, required = {}, []
        for each in parameters:
            if each is not body and isinstance(name := each.get("name"), str):
                properties[name] = _schema(each) | {key: each[key] for key in each if key not in NOT_SCHEMA}
                required += [name] if each.get("required") else []
        schema = self._followed(_schema(body))
        if schema and not isinstance(schema.get("properties"), dict):
            schema = {"properties": {"body": schema}}
        if properties := properties | _table(schema.get("properties")):
            schema = {"type": "object"} | schema | {"properties": properties}
        if required := required + _list(schema.get("required")):
            schema["required"] = required
        return _table(self._written_out(schema, set()))

    def operations(self) -> Iterator[dict[str, Any]]:
        for path, given in _table(self._document.get("paths")).items():
            item = self._followed(given) if str(path).startswith("/") else {}
            methods = {method: item.get(method) for method in METHODS} | _table(
                item.get("additionalOperations")
            )
            for method, operation in methods.items():
                if isinstance(operation, dict):
                    words = (str(operation.get(key) or "") for key in ("summary", "description"))
                    tool = {
                        "name": str(operation.get("operationId") or f"{method} {path}"),
                        "description": "\n".join(filter(None, dict.fromkeys(words))),
                        "inputSchema": self._inputs(item, operation),
                    }
                    yield {"name": next(iter(_list(operation.get("tags"))), ""), "tools": [tool]}


def translate(node: dict[str, Any]) -> Any:
    return Api(node).operations() if ("openapi" in node or "swagger" in node) and "paths" in node else None
