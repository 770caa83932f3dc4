"""Text files that are given in place of runs or tools: what each is, and what to give instead."""

import re

from lab.formats import files

HEAD = 100_000  # characters
LIST_TOOLS = (
    "Save each MCP server's reply to tools/list, as "
    "`npx @modelcontextprotocol/inspector --cli SERVER --method tools/list` prints it, and give that."
)
SIGNS = {
    r"(?m)^format = \d|^\[(measured|assumed)\]": "a Swarm Lab profile. Open it with --profile, or as a "
    ".toml file in the page. To fit it anew, give the runs that it came from.",
    r"(?m)^\[agents\.": "a Swarm Lab design. Open it with --architecture, or as a .toml file in the page.",
    r'(?s)\A(?=\s*\{)(?=.*"name")(?=.*"version")'
    r'(?=.*"(main|bin|scripts|(dev|peer)?[dD]ependencies|lockfileVersion)"\s*:)': (
        f"an npm package's manifest. {LIST_TOOLS}"
    ),
    r'(?m)"(mcpServers|mcp_servers|context_servers)"\s*:|^\[?mcp_?[sS]ervers[.:]'
    r'|"(servers|mcp)"\s*:\s*\{\s*"[^"]*"\s*:\s*\{[^{}]{0,999}"(command|url)"': (
        f"an MCP client's configuration, which lists servers and not their tools. {LIST_TOOLS}"
    ),
    r'(?s)\A(?=\s*\{\s*"(jsonrpc|id|error)")(?=.*"jsonrpc")(?=.*"error"\s*:\s*\{)(?!.*"result")': (
        f"a server's error, and not its tools. {LIST_TOOLS}"
    ),
    r'\A\s*\{\s*"cells"\s*:': "a notebook. Save its runs as CSV, or its tools as JSON, and give that.",
}


def explain(file: files.File) -> str:
    """What a file with no runs or tools is, and what to give instead. Empty if its kind is not known."""
    head = file.head[:HEAD]
    return next((f"It is {words}" for sign, words in SIGNS.items() if re.search(sign, head)), "")
