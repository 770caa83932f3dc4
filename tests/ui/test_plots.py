import html
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bokeh.models import Line, Text, VArea
from click.testing import CliRunner
from nbclient import NotebookClient

import lab
from lab import benches
from lab.cli import main
from tests.state.tab import Tab

PROJECT = Path(__file__).parents[2]


def data(plot, glyph):
    return [each.data_source.data for each in plot.renderers if isinstance(each.glyph, glyph)]


def targets(plot):
    return plot.select_one({"name": "targets"}).data


def test_curves_hold_each_runs_figure_and_interval():
    plot = lab.sweep(tools=[16, 128], tasks=100).plot().bokeh()
    for word, line, band in zip(
        ["single", "supervisor", "swarm"], data(plot, Line), data(plot, VArea), strict=True
    ):
        success = lab.run(architecture=word, tools=128, tasks=100).metrics["success"]
        assert (line["y"][1], band["low"][1], band["high"][1]) == (success.value, success.low, success.high)
    areas = targets(plot)
    for at, pick in enumerate(areas["pick"]):
        assert areas["bottom"][at] <= areas["y"][at] <= areas["top"][at]
        assert lab.run(tasks=100, **json.loads(pick)["changes"]).metrics["success"].value == areas["y"][at]


def test_a_crossings_label_keeps_off_the_line_that_was_left_behind():
    plot = lab.sweep(tools=[8, 16, 32, 64, 130, 260, 512]).plot().bokeh()
    offsets = [
        each.glyph.y_offset
        for each in plot.renderers
        if isinstance(each.glyph, Text) and each.glyph.anchor == "center"
    ]
    assert len(offsets) > 1
    assert max(offsets) < 0  # above the leader


def test_a_design_keeps_its_colour_when_it_is_swept_alone():
    def colours(**more):
        plot = lab.sweep(tools=[16, 32], tasks=20, **more).plot().bokeh()
        return [each.glyph.line_color for each in plot.renderers if isinstance(each.glyph, Line)]

    assert colours(architecture="swarm") == colours()[2:]


def test_a_metric_that_is_never_defined_still_plots():
    plots = lab.sweep(tools=[16, 32], context_window=10, tasks=20, metric="cost_per_1000_successes").plot()
    assert "undefined at every value" in plots.html()


@pytest.mark.slow
def test_the_frontier_holds_every_design_and_is_the_same_each_time():
    advice = lab.recommend(tools=128, vary="architecture", tasks=60)
    shown = targets(advice.plot().bokeh())
    assert shown["x"] == list(advice.columns["cost_per_1000_tasks"])
    assert advice.plot().html() == advice.plot().html()
    assert html.escape(advice.plot().finding, quote=False) in lab.report(advice).replace("&#39;", "'")


def test_the_frontiers_dots_fill_its_axes_however_wide_the_plausible_ranges():
    advice = lab.recommend(tools=128, vary="architecture", tasks=60)
    plot, (figure,) = advice.plot().bokeh(), advice.plot().figures
    assert re.fullmatch(r"\S+ \(.+\)", figure.subject.table().rows[0][1])
    assert figure.subject.table().rows[1][0] == f"A: {advice.options[1].name}"
    for axis, span in ("x", plot.x_range), ("y", plot.y_range):
        dots = targets(plot)[axis]
        assert max(dots) - min(dots) > 0.75 * (span.end - span.start)


def test_distributions_agree_with_the_file(tmp_path):
    tokens = {
        arm: [scale * (1000 + task * 37 % 401) for task in range(401)] for arm, scale in [("a", 1), ("b", 3)]
    }
    rows = [f"{arm},t{task},true,3,2,{each},0" for arm in tokens for task, each in enumerate(tokens[arm])]
    header = "arm,task_id,success,model_calls,tool_calls,input_tokens,output_tokens"
    (tmp_path / "runs.csv").write_text("\n".join([header, *rows]))
    runs = lab.calibrate(tmp_path / "runs.csv")
    for spread, own in zip(runs.plot().figures[0].subject.spreads, tokens.values(), strict=True):
        assert (spread.tasks, spread.levels["Median"]) == (401, statistics.median(own))
        assert (len(spread.dots), spread.dots[0].value, spread.dots[-1].value) == (300, min(own), max(own))
        assert all(own[int(dot.task[1:])] == dot.value for dot in spread.dots)
    with pytest.raises(lab.InputError, match="tokens_per_task"):
        runs.plot("latency_mean_s")


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--handoff summary,full", "numeric"), ("--tools 8:40 --seed 1:13", "12 values at most")],
)
def test_a_sweep_that_cannot_be_plotted_is_refused(tmp_path, flags, words):
    line = ["sweep", "--architecture", "supervisor", *flags.split(), "--plot", str(tmp_path / "plot.html")]
    result = CliRunner().invoke(main, line)
    assert (result.exit_code, words in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_nothing_loads_bokeh_until_it_plots():
    code = (
        "import sys, lab, lab.cli.deciding, lab.cli.importing; lab.sweep(tools=[8, 9], tasks=5);"
        "print({'bokeh', 'panel'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=PROJECT).strip() == "set()"


@pytest.mark.slow
@pytest.mark.parametrize("name", benches.names())
def test_the_card_works_only_once_it_is_open_and_its_table_loads_a_setup(name):
    tab = Tab(f"#v=2&bench={name}&tasks=10")
    assert "curves" not in tab.reply["progress"]
    tab.do("unfold", name="curves-fold", on=True).wait("curves").do("unfold", name="curves-numbers", on=True)
    request = {"number": 1, "stored": "", "address": "", "actions": [], "plots": ["curves"]}
    assert json.loads(tab.conversation.answer(json.dumps(request)))["plots"]["curves"]["document"]["roots"]
    action = json.loads(html.unescape(re.search(r'id="point-1-2"[^>]*data-action="(.*?)"', tab.html)[1]))
    tab.ask(action)
    assert tab.digest == lab.run(name, tasks=10, **action["changes"]).digest
    assert "curves" not in tab.reply["progress"]


def test_a_drag_starts_no_curves_and_a_mission_has_none():
    tab = Tab("#v=2&tasks=10").do("unfold", name="curves-fold", on=True).wait()
    assert not tab.do("change", name="breadth", value=3, settled=False).reply["progress"]
    assert "curves" in tab.do("change", name="breadth", value=3, settled=True).reply["progress"]
    assert 'id="curves"' not in tab.do("play").html


@pytest.mark.slow
@pytest.mark.parametrize("name", benches.names())
def test_explore_opens_on_the_run(name):
    app = lab.explore(name, tasks=10)
    assert app.run.digest == lab.run(name, tasks=10).digest
    assert app.run.digest in app.headline.object


def test_explore_follows_its_widgets_and_puts_back_what_is_refused():
    app, seen = lab.explore(tasks=20, fewest_steps=2), []
    app.param.watch(lambda event: seen.append(event.new.digest), "run")
    app.widgets["tools"].value = 200
    assert seen == [lab.run(tasks=20, fewest_steps=2, tools=200).digest]
    app.change(architecture="router")
    assert app.widgets["architecture"].value == "router"
    with pytest.raises(lab.InputError, match="tools"):
        app.change(tools=-1)
    assert len(seen) == 2


@pytest.mark.slow
def test_the_example_notebook_runs(monkeypatch, tmp_path):
    notebook = nbformat.read(PROJECT / "examples/traces-to-a-decision.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("<iframe" in each.get("data", {}).get("text/html", "") for each in shown) == 2
    headline, report = "".join(each.text for each in notebook.cells[-1].outputs).splitlines()
    assert headline in html.unescape(Path(report).read_text("utf-8"))
    assert "No advice" not in headline
