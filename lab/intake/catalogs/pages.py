"""Joining files: the pages of one MCP server, and lists that repeat others."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

from lab.intake.tools import Tool


def stem(path: str) -> str:
    return PurePath(re.sub(r"\.gz$", "", path, flags=re.IGNORECASE)).stem


def _key(tool: Tool) -> tuple[str, str, str, int]:
    return tool.group, tool.name, tool.description, tool.tokens


def _without_repeats(lists: Sequence[list[Tool]]) -> list[list[Tool]]:
    """The lists that add a tool. Each is kept whole, since two servers may have a tool of one name."""
    seen, kept = set[tuple[str, str, str, int]](), []
    for index in sorted(range(len(lists)), key=lambda index: -len(lists[index])):
        if not seen.issuperset(keys := list(map(_key, lists[index]))):
            seen.update(keys)
            kept.append(index)
    return [lists[index] for index in sorted(kept)]


def _server(tool: Tool) -> str:
    """Its file's name without a page's number."""
    name = re.sub(r"[\W_]*((?<![a-z])(page|part|p)[\W_]*)?\(?\d+\)?$", "", stem(tool.file).lower()[-200:])
    return str(PurePath(tool.file).parent / name)


def joined(lists: Sequence[list[Tool]]) -> list[list[Tool]]:
    """A page does not say which came before it, so its file's name or its request's number has to."""
    lists = _without_repeats(lists)
    servers = [_server(each[-1]) for each in lists]
    for index, (before, after) in enumerate(pairwise(each[-1] for each in lists)):
        if before.more_follow and before.reply is not None and after.reply == before.reply + 1:
            servers[index + 1] = servers[index]
    alike = defaultdict(list)
    for server, tools in zip(servers, lists, strict=True):
        alike[server].append(tools)
    whole = []
    for pages in alike.values():
        if (ends := sum(not each[-1].more_follow for each in pages)) > 1:
            whole += pages
            continue
        named = {(tool.group, tool.name): tool for page in pages for tool in page}
        whole.append([tool._replace(file=pages[0][0].file, more_follow=not ends) for tool in named.values()])
    return whole
