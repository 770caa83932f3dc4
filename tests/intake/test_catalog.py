import io
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lab
from lab.formats.csv_writing import write_csv
from lab.formats.files import File
from lab.intake import example
from lab.intake.catalog import Catalog
from tests.benches.architectures.test_core_rules import agrees

SCHEMA = {"type": "object"}


def read(content, **options):
    return Catalog.read(
        [File("tools.json", content if isinstance(content, str) else json.dumps(content))], **options
    )


@pytest.mark.slow
@given(st.dictionaries(st.text(min_size=1).filter(str.isidentifier), st.text(), min_size=1))
def test_every_format_gives_the_same_catalog(tools):
    plain = [{"name": name, "description": text} for name, text in tools.items()]
    mcp = {
        "tools": [
            each | {"inputSchema": SCHEMA, "icons": ["x" * 99], "outputSchema": SCHEMA} for each in plain
        ]
    }
    forms = [
        {"jsonrpc": "2.0", "id": 1, "result": mcp},
        f"event: message\ndata: {json.dumps({'result': mcp})}\n\n",
        [{"type": "function", "function": each | {"parameters": SCHEMA}} for each in plain],
        {"model": "any", "tools": [each | {"type": "function", "parameters": SCHEMA} for each in plain]},
        "\n".join(json.dumps(each | {"input_schema": SCHEMA}) for each in plain),
    ]
    assert len(read(mcp).tools) == len(tools)
    assert [read(each).to_dict() for each in forms] == [read(mcp).to_dict()] * len(forms)


def test_tokens_follow_the_stated_method_and_other_entries_are_counted():
    catalog = read([{"name": "a", "description": "日本", "input_schema": {}}, {"type": "web_search"}])
    assert (catalog.tokens, catalog.skipped) == (
        math.ceil(len('{"name":"a","description":"","parameters":{}}') / 4) + 2,
        1,
    )


def test_domains_are_proposed_and_can_be_changed():
    sizes = {name: len(tools) for name, tools in Catalog.read([example.catalog_file()]).domains.items()}
    assert sizes == {"orders": 30, "billing": 20, "products": 10}
    changed = Catalog.read([example.catalog_file()], rules=["money = billing, *_RETURN"])
    assert {name: len(tools) for name, tools in changed.domains.items()} == {
        "money": 25,
        "orders": 25,
        "products": 10,
    }
    nouns = read(
        [
            {"name": name, "description": ""}
            for name in ("getIssue", "list_issues", "read_file", "file_write", "ping")
        ]
    )
    assert sorted(nouns.domains) == ["file", "issue", "other"]
    with pytest.raises(lab.InputError, match="matches 'nothing'"):
        Catalog.read([example.catalog_file()], rules=["x=nothing"])


def test_near_duplicates_are_found():
    texts = {
        "find_user": "Find a user by email",
        "lookup_user": "Find a user by email address",
        "brew": "Make tea",
    }
    pairs = read([{"name": name, "description": text} for name, text in texts.items()]).near_duplicates
    assert [pair[:2] for pair in pairs] == [("find_user", "lookup_user")]


def test_a_name_is_never_a_formula_or_a_control_code():
    written = io.StringIO()
    write_csv(read([{"name": "=cmd()\x1b[2J", "description": ""}]).columns, written)
    assert written.getvalue().splitlines()[1].startswith("'=cmd()\N{REPLACEMENT CHARACTER}")


def test_the_model_runs_on_uneven_domains():
    uneven = {
        "preset": "original",
        "architecture": "supervisor",
        "tools": 100,
        "definition_tokens": 120,
        "breadth": 1,
        "context_penalty": 0,
    }
    run = lab.run(
        **uneven, domain_sizes="90x100,10x300", fewest_steps=1, most_steps=1, fatal_share=1, tasks=50_000
    )
    assert agrees(run.metrics["tool_choice_accuracy"], 0.995 - 0.08 * math.log(90 / 16) / 2)
    reads = {run.trace(task).moments[1].tokens_read for task in range(1, 20)}
    assert reads == {2500 + 300 + 9000, 2500 + 300 + 3000}
    assert lab.run(**uneven, domain_sizes="50x7,50x7").digest == lab.run(**uneven, domains=2).digest
