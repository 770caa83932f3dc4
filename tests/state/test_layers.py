"""What was typed, what files gave and what a preset gave never replace each other."""

import html
import random
import re

import pytest
from click.testing import CliRunner

import lab
from lab import benches
from lab.cli import main
from lab.formats.files import File
from lab.intake import example
from lab.state.links import read_link
from lab.ui.report import command
from tests.state.tab import Tab, runs_file, tools_file

SYSTEM = "#v=2&view=system"


def answer(tab):
    return tab.wait().conversation._screen().system.recommendation.result


def report_link(report):
    return html.unescape(re.search(r'id="link" href="([^"]*)"', report)[1])


@pytest.mark.slow
def test_a_saved_profile_gives_the_same_answer_in_the_page_python_and_the_command(tmp_path):
    tab = Tab(SYSTEM).type(tools=200, breadth=3, min_success="80%", max_p95=20, volume=50_000)
    tab.do("fire", event="overlap", on=True).do("new-seed")
    tab.profile.save(path := tmp_path / "mine.toml")
    fresh = Tab(SYSTEM).type(max_cost=5, read_price=9).drop(("mine.toml", path.read_text()))
    assert "taken the place of yours" in fresh.text
    expected = answer(tab).to_dict()
    assert answer(fresh).to_dict() == lab.recommend(profile=path).to_dict() == expected
    for line in f"recommend --profile {path}", command(tab.session.layers).removeprefix("swarm-lab "):
        assert repr(answer(tab)) in CliRunner().invoke(main, line).stdout


def test_typed_values_outlast_regrouping_and_more_files():
    tab = Tab(SYSTEM).drop(tools_file()).type(read_price=1.5, breadth=3, tools=100)
    tab.do("regroup", rules="both = tools0, tools1\nno = nothing").wait("import")
    assert "Catalog size is 100, not 30" in tab.text
    tab.drop(runs_file())
    assert [tab.values[name] for name in ("read_price", "breadth", "tools", "domains")] == [1.5, 3, 100, 3]
    assert "The fit holds what you set" in tab.text
    assert "No tool or domain matches 'nothing'" in tab.text
    tab.do("undo")
    assert "Breadth is held at 1" in tab.do("regroup", rules="one = *").wait("import").text
    assert tab.do("undo").values["breadth"] == 3
    assert Tab(tab.link).do("untype", names=["tools"]).values["tools"] == 30


@pytest.mark.slow
@pytest.mark.parametrize("reloads", [False, True])
def test_a_visit_to_the_winner_leaves_nothing_behind_in_the_search(reloads):
    start = "#v=1&view=system&tools=200&min-success=0.8&tasks=100&vary=tool-search,skills"
    tab = Tab(start)
    best = answer(tab).best
    assert best.changes
    tab.do("pick-design", changes=best.differences, leaving=True)
    assert tab.session.setup == best.setup
    tab = (Tab(tab.link) if reloads else tab).do("show", view="system").wait()
    report = tab.download("report")
    assert "Today: Single agent" in report
    assert answer(tab).best.to_dict() == best.to_dict()
    assert report == lab.report(lab.recommend(link=report_link(report)), "https://example.org/")
    untouched = answer(Tab(start).do("vary", name="tool_search", on=False))
    assert answer(tab.do("vary", name="tool_search", on=False)).best.to_dict() == untouched.best.to_dict()


def test_files_add_up_even_while_others_are_read_and_each_can_be_removed(tmp_path):
    files = [
        runs_file("a.csv"),
        runs_file("b.csv", cached=0.2),
        tools_file("x.json"),
        tools_file("y.json", 9),
    ]
    tab = Tab(SYSTEM)
    for file in [*files, files[0], ("cut.json", '{"tools": [')]:
        tab.drop(file, wait=False).ask()
    assert "The answers start from 24 runs and 39 tools" in tab.wait("import").text
    assert "cut.json Not used. It seems to be cut off" in tab.text
    for name, text in files:
        (tmp_path / name).write_text(text)
    catalog = lab.catalog(tmp_path / "x.json", tmp_path / "y.json")
    for left in ["a.csv", "b.csv"], ["b.csv"]:
        fitted = lab.calibrate(*(tmp_path / each for each in left), catalog=catalog)
        assert tab.digest == lab.run(profile=fitted.profile).digest
        tab.do("remove-file", digest=tab.session.workspace.imports.uploads[0].digest).wait("import")
    assert tab.do("remove-file").wait("import").link == "#v=2&view=system"


def test_spans_read_once_fit_the_same_way_twice():
    tab = Tab(SYSTEM).drop(example.span_file({}, 8))
    digest = tab.digest
    tab.drop(tools_file()).do("remove-file", digest=tab.session.workspace.imports.uploads[1].digest)
    assert tab.wait("import").digest == digest


def test_the_card_names_only_what_the_answers_use():
    tab = Tab(SYSTEM).do("example").wait("import").type(read_price=9).do("reset")
    assert "The answers start from 40 runs and 60 tools , all made up" in tab.text
    assert (tab.values["tools"], tab.values["read_price"]) == (60, 3)
    assert "The answers start from" not in tab.drop(example.span_file({}, 1)).text
    assert tab.link == "#v=2&view=system"
    assert "never mixed" in tab.do("example").text


def test_files_that_replace_the_figures_from_before_a_reload_say_so():
    tab = Tab(SYSTEM).drop(tools_file("x.json")).reload().drop(tools_file("y.json", 9))
    assert "have replaced Catalog size" in tab.text
    assert "have replaced Catalog size" in tab.reload().text


def test_cancelling_a_read_leaves_the_files_as_they_were():
    tab = Tab(SYSTEM).drop(tools_file())
    before = tab.session.workspace
    assert tab.drop(runs_file(), wait=False).do("cancel-import").session.workspace == before


@pytest.mark.parametrize("share", [0.7, 0])
@pytest.mark.parametrize("preset", ["original", "realistic"])
def test_no_preset_changes_the_caching_that_runs_gave(share, preset):
    tab = Tab(SYSTEM).drop(runs_file(cached=share))
    setups = [each.type(preset=preset).session.setup for each in (Tab(tab.link), tab)]
    for run in [*map(lab.Run, setups), lab.run(profile=tab.profile, preset=preset)]:
        assert (run.sample("cache_share").estimate.value or 0) == pytest.approx(share, abs=0.02)


def test_a_preset_in_a_link_can_be_changed_and_keeps_what_was_typed():
    link = Tab("#v=1").type(call_seconds=2).link
    tab = Tab(link).type(preset="realistic")
    assert tab.link == "#v=2&call-seconds=2"
    assert "kept what you set for Call time" in tab.text
    assert lab.run(link=link, preset="realistic").digest == lab.run().digest  # a flag changes a link


def test_the_catalog_size_shown_is_the_size_simulated():
    tab = Tab(SYSTEM).drop(tools_file(count=1500))
    assert tab.values["tools"] == 1500
    assert 'max="2048"' in tab.html
    sizes = {"domain_sizes": "2500x120,2500x120", "tools": 64}
    assert lab.run(**sizes).digest == lab.run(tools=64, domains=2).digest


def test_a_catalog_of_one_domain_has_a_map_and_a_report():
    assert "The advice for other workloads" in Tab(SYSTEM + "&domains=1&breadth=1&tasks=30").wait().download(
        "report"
    )


def test_a_version_1_catalog_beyond_512_tools_opens_with_what_it_simulated():
    old = "format = 1\n[assumed]\ntools = 512\ndomain_sizes = '900x120,600x120'"
    right = lab.run(preset="original", tools=1500, domains=2).digest
    assert lab.run(profile=lab.Profile.read(File("old.toml", old))).digest == right
    with pytest.warns(UserWarning, match="model version 1"):
        assert lab.run(link=(link := "#v=1&tools=512&domain-sizes=900x120,600x120")).digest == right
    assert "corrected since" in Tab(link).text
    assert CliRunner().invoke(main, ["run", "--link", link]).stderr.count("corrected since") == 1
    assert not read_link(link.replace("v=1", "v=2")).notice


class Wanderer:
    """Acts at random, and keeps its own notes of what it typed and loaded on each bench."""

    FILES = runs_file("a.csv", 6), runs_file("b.csv", 7, 0), tools_file("x.json"), tools_file("y.json", 9)
    PLACES = "system", "system", "model", "benches", "teach", None

    def __init__(self, seed):
        self.chance, self.tab = random.Random(seed), Tab("#v=2&tasks=30")
        self.typed = {name: {} for name in benches.names()}
        self.loaded = {}
        for name in reversed(benches.names()):
            self.tab.do("bench", name=name)
            self.enter(tasks=30 if name == "architectures" else 3)

    def enter(self, **values):
        notes = self.typed[self.tab.session.bench.name]
        if 'class="problem"' not in self.tab.type(**values).html and not self.tab.session.mission:
            for name in values:
                value = self.everything()[name]
                notes[name] = value
                if value == self.tab.session.layers.beneath.get(name):
                    del notes[name]  # it follows the files and the preset again

    def everything(self):
        return self.tab.values | vars(self.tab.session.layers.question)

    def type_a_value(self):
        setting = self.chance.choice(
            [
                each
                for each in self.tab.session.bench.settings.values()
                if each.options or each.about.plausible
            ][:24]
        )
        library = setting.about.library
        value = self.chance.choice(library.names if library else setting.options or setting.about.plausible)
        if not self.tab.session.mission and setting.name != "domains":
            self.enter(**{setting.name: value})

    def ask(self):
        if not self.tab.session.mission:
            self.enter(
                **self.chance.choice([{"min_success": self.chance.random()}, {"volume": 77}, {"max_p95": 30}])
            )

    def go_somewhere(self):
        self.tab.do("show", view=self.chance.choice(self.PLACES))

    def change_bench(self):
        name = self.chance.choice(["architectures"] * 5 + benches.names())
        self.tab.do("sandbox").do("bench", name=name)
        if name == "architectures" and self.chance.random() < 0.3:
            self.tab.do("play")

    def travel(self):
        self.tab.go(
            self.chance.choice(
                [step for step in (-2, -1, 0, 1) if 0 <= self.tab.at + step < len(self.tab.entries)]
            )
        )

    def reload(self):
        self.tab.reload()

    def change_and_take_it_back(self):
        before = self.tab.link
        after = self.tab.do("new-seed").link
        assert [self.tab.do(step).link for step in ("undo", "redo", "undo")] == [before, after, before]

    def do_something_small(self):
        session = self.tab.session
        event = self.chance.choice(session.bench.events).name
        self.tab.do("pin", on=self.chance.random() < 0.5)
        if not session.mission:
            self.tab.do("fire", event=event, on=event not in session.setup.events)
            self.typed[session.bench.name]["events"] = session.setup.events

    def use_files_or_a_preset(self):
        tab, roll = self.tab.do("sandbox").do("bench", name="architectures"), self.chance.random()
        uploads = tab.session.workspace.imports.uploads
        if roll < 0.5:
            tab.type(preset=self.chance.choice(["original", "realistic"]))
            return
        if roll < 0.75 or not uploads:
            tab.drop(self.chance.choice(self.FILES))
        elif roll < 0.8:
            tab.do("label-arm", digest=self.chance.choice(uploads).digest, arm=self.chance.choice("ab "))
        elif roll < 0.87:
            tab.do("regroup", by=self.chance.choice(["file", "name"]))
        else:
            tab.do("remove-file", digest=self.chance.choice(uploads).digest)
        self.loaded = dict(tab.wait("import").session.layers.files)

    def act(self):
        usual = self.type_a_value, self.go_somewhere, self.change_bench, self.travel
        rarer = self.ask, self.reload, self.change_and_take_it_back, self.do_something_small
        self.chance.choice([*usual, *usual, *rarer, self.use_files_or_a_preset])()

    def check(self):
        tab, session = self.tab, self.tab.session
        on_screen = session.setup, session.layers.question
        link, profile = read_link(tab.link), tab.profile.layers
        assert (link.setup, link.question) == (profile.setup, profile.question) == on_screen
        assert (lab.Run(link.setup).digest, link.baseline) == (tab.digest, session.link.baseline)
        if session.mission:
            return
        expected = (self.loaded if session.bench.name == "architectures" else {}) | self.typed[
            session.bench.name
        ]
        for name, value in expected.items():
            limit = name in session.bench.settings and session.bench.settings[name].about.at_most
            assert self.everything()[name] in (
                {value, min(value, tab.values[limit])} if limit else {value}
            ), name
        if session.view == "system" and session.bench.name == "architectures" and self.chance.random() < 0.03:
            shown = answer(tab)
            again = lab.recommend(link=report_link(tab.download("report")))
            assert (again.setup, again.question, again.best.to_dict()) == (*on_screen, shown.best.to_dict())
            assert again.reason in tab.text


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_whatever_a_reader_does_every_way_out_gives_the_screen_and_nothing_changes_unasked(seed):
    wanderer = Wanderer(seed)
    for _ in range(400):
        wanderer.act()
        wanderer.check()
