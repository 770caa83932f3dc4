import cmath
import itertools
import math
import re
from types import SimpleNamespace

import pytest

import lab
from lab.benches.architectures import picture
from lab.benches.architectures.agents import Roster
from lab.benches.architectures.design_files import DESIGNS
from lab.drawing.geometry import HEIGHT, WIDTH, fitted, text_width
from lab.formats import files
from tests.benches.odd_designs import ODD, SAMPLES, any_setup
from tests.benches.test_replays import screen

LARGEST_TEXT = 17


def drawn(**changes):
    """The picture reads settings alone, so its catalog can be tried beyond their bounds."""
    tools = changes.pop("tools", 64)
    settings = lab.run(tasks=1, breadth=1, **changes).setup.instance()
    return picture.picture(SimpleNamespace(**vars(settings) | {"tools": tools}))


def corners(at, left, width, height, slant=0):
    turn = cmath.rect(1, math.radians(slant))
    return [
        complex(*at) + complex(x, y) * turn for x in (left, left + width) for y in (-height / 2, height / 2)
    ]


def outline(label):
    width = text_width(label.text)
    left = {"start": 0, "middle": -width / 2, "end": -width}[label.anchor]
    return corners(label.at, left, width, LARGEST_TEXT, label.slant)


def overlap(one, other):
    """Two rectangles do unless a side of either separates them."""
    for side in (each[index] - each[0] for each in (one, other) for index in (1, 2)):
        first, second = ([(point / side * abs(side)).real for point in each] for each in (one, other))
        if min(max(first), max(second)) - max(min(first), min(second)) < 1:
            return False
    return True


def check_picture(settings, seed):
    """It shows the whole design, apart and within its canvas."""
    roster, layout = Roster(settings), picture.picture(settings).diagram.layout
    for pool in roster.design.pools.values():
        agents = [each for each in layout.figures if each.group.pool == pool and each.member is not None]
        assert len(agents) == roster.headcount(pool), seed
        boxes = [each.domain for each in layout.toolboxes if each.group.pool == pool]
        assert tuple(boxes) == roster.routes.held[pool.name], seed
    assert all(layout.links[link] for link in roster.design.links if not link.among_peers), seed

    width, height = layout.box
    shapes = [("user", corners(layout.user, -17, 34, 34))]
    shapes += [(each.text, outline(each)) for each in layout.labels]
    shapes += [("tools", corners(each.at, -width / 2, width, height)) for each in layout.toolboxes]
    for each in layout.figures:  # an icon fills about four fifths of its square
        shapes.append(("agent", corners(each.at, -each.size * 0.4, each.size * 0.8, each.size * 0.8)))
    curves = itertools.chain(layout.wires, *layout.links.values())
    points = [*(each.at(0.5) for each in curves), *(point for _, shape in shapes for point in shape)]
    assert [
        each for each in points if not (-1 <= each.real <= WIDTH + 1 and -1 <= each.imag <= HEIGHT + 1)
    ] == [], seed
    near = (pair for pair in itertools.combinations(shapes, 2) if abs(pair[0][1][0] - pair[1][1][0]) < 300)
    assert [(one, other) for (one, a), (other, b) in near if overlap(a, b)] == [], seed


@pytest.mark.slow
@pytest.mark.parametrize("kind", SAMPLES)
def test_any_picture_shows_the_whole_design_apart_and_within_its_canvas(kind):
    for seed in range(120 if kind == "random" else 30):
        check_picture(any_setup(seed, SAMPLES[kind]).instance(), seed)


def test_domains_keep_their_places_in_the_designs_that_surround_a_centre():
    names = [name for name in DESIGNS.names if name != "pipeline"]
    places = {tuple(box.at for box in drawn(architecture=name).diagram.layout.toolboxes) for name in names}
    assert len(places) == 1


@pytest.mark.parametrize("name", DESIGNS.names)
def test_a_copy_of_a_design_under_another_title_is_drawn_alike(name):
    copy = files.toml(DESIGNS.text(name)) | {"title": "Mine"}
    assert drawn(architecture=copy) == drawn(architecture=name)


def test_a_layout_outlasts_a_change_of_catalog():
    assert drawn(architecture="hierarchy").diagram is drawn(architecture="hierarchy", tools=128).diagram


def test_the_legend_tells_each_kind_of_link_from_the_others():
    legend = drawn(architecture=ODD["twelve"]).diagram.link_legend
    assert sorted(legend.values()) == ["Call and return", "Call by code", "Handoff", "Handoff by code"]


def test_a_pools_name_stays_text():
    html = screen(f"#v=1&architecture={DESIGNS.read(ODD['teams'])}&breadth=8&tasks=10")
    assert ">&lt;b&gt;" in html.partition('class="picture"')[2].partition("</svg>")[0]
    assert "<b>mon" not in html


def test_a_long_name_is_wrapped_or_cut_and_keeps_its_end():
    assert fitted("Orders and returns", 130, 2) == ["Orders and", "returns"]
    assert fitted("Customer service 12", 130) == ["Customer…12"]


@pytest.mark.parametrize("tools", [1, 7, 64, 1024, 1025, 320_000, 640_000])
@pytest.mark.parametrize("shape", [{"domains": 1}, {}, {"domains": 2, "domain_sizes": "90x100,10x100"}])
def test_a_catalog_of_any_size_is_drawn_in_few_squares_that_add_up(tools, shape):
    drawing = drawn(tools=tools, **shape)
    each, domains = int(re.sub(r"\D", "", drawing.key) or 1), len(drawing.squares)
    squares = sum(drawing.marks[count].count("z") for count in drawing.squares)
    assert squares <= picture.MOST_SQUARES + domains
    assert tools <= each * squares < tools + each * domains


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tools": 1}, "holds 1 tool"),
        ({"architecture": "supervisor", "tools": 8}, "8 specialists with 1 tool each"),
        ({"architecture": "supervisor", "tools": 3}, "8 specialists with 3 tools between them"),
        ({"architecture": "supervisor", "specialists": 3}, "3 specialists with about 21 tools each"),
        ({"architecture": "swarm", "domains": 1}, "1 peer with 64 tools,"),
        ({"architecture": "swarm", "tools": 320_000}, "with 40,000 tools each"),
        ({"architecture": "swarm", "domains": 2, "domain_sizes": "3x100,1x100"}, "with 16 to 48 tools each"),
        ({"architecture": "pipeline"}, "A planner, a worker with 64 tools, and a checker"),
        ({"architecture": "hierarchy"}, "A supervisor, 2 managers, and 8 specialists with 8 tools each"),
        ({"architecture": ODD["teams"]}, "12 agents in 6 roles and 3 stages, with 64 tools in all"),
    ],
)
def test_a_caption_counts_what_is_there(changes, words):
    assert re.search(rf"{words}(?!s)", drawn(**changes).caption)


def test_a_committee_of_one_has_one_voice():
    run = lab.run("committee", voters=1, tasks=10)
    assert run.setup.bench.draw(run, 1).caption == "1 voice"
