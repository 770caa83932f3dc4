import gzip
import json
import os
from pathlib import Path

import pytest

import lab
from lab.intake import example
from tests.state.tab import runs_file, tools_file

# Tasks, model calls, tokens in and out, and tool calls, of public files that are not part of the project.
RIGHT_VALUES = {
    "tau2/gpt-4.1_airline.json": (20, 206, 994_898, 16_536, 148),
    "tau-bench/airline-outcomes.csv": (50, None, None, None, None),
    "spans/OPENAI_trace.json": (1, 3, 1020, 76, 2),
    "spans/LANGCHAIN_trace.json": (1, 4, 1262, 125, 2),
    "spans/AGNO_trace.json": (1, 3, 1396, 74, 2),
    "jaeger-and-otlp/helm_3.json": (1, 2, 4047, 803, 1),
    "jaeger-and-otlp/tempo_export_with_batches.json": (1, 2, 4648, 129, 1),
    "langfuse/openai-agents-2025-09-30.json": (1, 2, 140, 44, 1),
    "langfuse/langgraph-2025-08-22.json": (1, 2, 168, 66, 1),
}


def drop(reader, *paths):
    """As from the desktop: the browser itself makes the events, and opens the files."""
    devtools = reader.page.context.new_cdp_session(reader.page)
    drag = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in "dragEnter", "dragOver", "drop":
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 300, "data": drag})


def give(reader, *paths, alone=False):
    while alone and reader.page.is_visible("#remove-file-1"):
        reader.press("#remove-file-1")
    before = reader.page.evaluate("document.getElementById('imports').dataset.drops")
    reader.page.set_input_files("#files", paths)
    reader.page.wait_for_function(
        "before => document.getElementById('imports').dataset.drops !== before", arg=before
    )
    reader.settle()
    reader.page.wait_for_selector("#cancel-import", state="detached")


def test_the_example_gives_a_profile_that_reopens_and_a_link_that_keeps_it(visit, tmp_path):
    reader = visit("#v=2&view=system&vary=architecture")
    reader.press("#example")
    reader.wait_for_work()
    assert "60 tools in 3 domains" in reader.text("#imported")
    assert "refitted to your runs" in reader.page.text_content("#system")
    digest, link = reader.digest, reader.link
    with reader.page.expect_download() as download:
        reader.press("#save-profile")
    download.value.save_as(path := tmp_path / "mine.toml")
    assert lab.run(profile=path).digest == lab.run(link=link).digest == digest
    reader.page.fill("#rules", "shop = orders, products")
    reader.page.keyboard.press("Tab")
    reader.page.wait_for_selector("#imported:has-text('60 tools in 2 domains')")
    (spans := tmp_path / "spans.json").write_text(example.span_file({}, 8).text)
    give(reader, spans)
    assert (
        reader.digest == lab.run(profile=lab.calibrate(spans).profile).digest
    )  # without the example's tools
    give(reader, path)
    assert reader.digest == digest
    reader.press("#setting-preset-original")
    assert reader.digest == digest  # no preset moves a calibrated system
    reader.press("#tab-teach")
    assert "result-tokens" not in reader.text("#embed-code")


def test_names_stay_text_and_a_bad_file_leaves_the_setup_alone(visit, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    (tools := tmp_path / "tools.json").write_text(
        json.dumps([{"name": name, "description": "x" * 2_000_000}])
    )
    (cut := tmp_path / "cut.json").write_text(example.span_file({}, 2).text[:-40])
    reader = visit("#v=2&view=system")
    give(reader, tools)
    assert name in reader.text("#imported")
    assert reader.digest == lab.run(profile=lab.catalog(tools).profile).digest
    digest = reader.digest
    give(reader, cut)
    assert "cut.json: It seems to be cut off" in reader.text("#uploads").replace(" Not used.", ":")
    assert reader.digest == digest


@pytest.mark.skipif(
    "SWARM_LAB_SAMPLES" not in os.environ, reason="SWARM_LAB_SAMPLES names no folder of public samples"
)
def test_public_samples_give_their_right_values(visit):
    folder, reader = Path(os.environ["SWARM_LAB_SAMPLES"]), visit("#v=2&view=system")
    for name, right in RIGHT_VALUES.items():
        result = lab.calibrate(folder / name)
        keys = "tasks", "model_calls", "input_tokens", "output_tokens", "tool_calls"
        assert tuple(map(result.observed.get, keys)) == right, name
        assert all(abs(made.value / seen.value - 1) < 0.15 for seen, made in result.check.values())
        give(reader, folder / name, alone=True)
        assert all(
            "\t".join(row) in reader.text("#imported") for table in result.fit_tables() for row in table.rows
        ), name
    assert [
        round(lab.calibrate(folder / "tau-bench/airline-outcomes.csv").observed[f"pass^{k}"], 3)
        for k in (1, 2, 3, 4)
    ] == [0.42, 0.273, 0.22, 0.2]
    for pattern, words in ("mcp/*.json", "117 tools"), ("bfcl/func_doc/*.json", "128 tools in 8 domains"):
        give(reader, *folder.glob(pattern), alone=True)
        assert words in reader.text("#imported")
        assert words in repr(lab.catalog(*folder.glob(pattern)))


def test_gzipped_yaml_is_a_catalog_and_another_file_changes_nothing(visit, tmp_path):
    text = "".join(f"- name: oven_{number}\n  description: Bakes.\n" for number in range(30))
    (tools := tmp_path / "tools.yaml.gz").write_bytes(gzip.compress(text.encode()))
    (package := tmp_path / "package.json").write_text('{"name": "a", "version": "1", "scripts": {}}')
    reader = visit("#v=2&view=system")
    give(reader, tools)
    assert "30 tools" in reader.text("#imported")
    give(reader, package)
    assert reader.text("#uploads").count("an npm package's manifest") == 1
    assert reader.digest == lab.run(profile=lab.catalog(tools).profile).digest


def test_files_dropped_on_the_page_are_read_together(visit, tmp_path):
    files = dict([tools_file(), runs_file()])
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    tools, runs = (tmp_path / name for name in files)
    reader = visit("#v=2&view=system&vary=architecture")
    drop(reader, tools, runs)
    reader.page.get_by_text("12 runs and 30 tools").wait_for()
    reader.settle()
    assert reader.digest == lab.run(profile=lab.calibrate(runs, catalog=lab.catalog(tools)).profile).digest
