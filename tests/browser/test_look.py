from pathlib import Path

import pytest

from lab import benches
from lab.benches.architectures.design_files import DESIGNS
from tests.benches.odd_designs import ODD
from tests.browser.views import MISSIONS, bench_views, mission_views, other_views, playing_views
from tests.browser.visit import CAUGHT_UP, hosting

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
VIOLATIONS = """async () => (await axe.run({ iframes: false, resultTypes: ["violations"] }))
    .violations.flatMap(
    rule => rule.nodes.map(node => `${rule.id}: ${node.target} ${node.failureSummary}`))"""
EVERYTHING_DRAWN = "* { content-visibility: visible !important }"  # or a card would clip what overflows it
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SIZES = (360, 640), (768, 1024), (1024, 768), (1280, 720), (1280, 800), (1440, 900)
CROWDED = (
    "architecture=swarm&tools=512&domains=10",
    "architecture=hierarchy&domains=10&verifier=true",
    "architecture=pipeline&domains=10",
    f"architecture={DESIGNS.read(ODD['teams'])}",
    f"architecture={DESIGNS.read(ODD['twelve'])}&domains=32&verifier=true",
    "bench=fanout&batch-size=1",
    "bench=network&agents=32",
    "bench=committee&voters=8",
    "bench=committee&condition=selected",
    "bench=team&job=build",
    "bench=control&cards=13&lease=12&event=storm",
)
FLAWS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const box = each => each.getBoundingClientRect();
    const texts = all(".picture text").filter(each => each.textContent && box(each).width);
    const pixels = each => parseFloat(getComputedStyle(each).fontSize)
        * Math.hypot(each.getScreenCTM().a, each.getScreenCTM().b);
    const shared = (a, b, from, to) =>
        Math.min(box(a)[to], box(b)[to]) - Math.max(box(a)[from], box(b)[from]);
    // The boxes of slanted labels overlap where their letters do not, so their baselines are compared.
    const slanted = each => each.getScreenCTM().b !== 0;
    const apart = (a, b) => Math.abs(a.getScreenCTM().inverse().multiply(b.getScreenCTM()).f);
    const cross = (a, b) => slanted(a) && slanted(b) ? apart(a, b) < a.getBBox().height - 3
        : shared(a, b, "left", "right") > 0 && shared(a, b, "top", "bottom") > 3;
    const labels = texts.filter(each => !each.closest(".move"));
    const rows = Object.values(Object.groupBy(all("#tiles .major .tile"), each => box(each).top));
    return [
        ...(texts.length ? [] : ["no picture"]),
        ...texts.filter(each => pixels(each) < 11).map(each => `${each.textContent}: ${pixels(each)} px`),
        ...labels.flatMap((a, at) => labels.slice(0, at).filter(b => cross(a, b)).map(
            b => `${a.textContent} prints over ${b.textContent}`)),
        ...all(".studies .scrolls").filter(each => each.scrollWidth > each.clientWidth).map(
            each => `${each.ariaLabel} is cut off`),
        ...(rows[0].length > 2 && rows.at(-1).length === 1 ? ["a tile wraps alone"] : []),
    ];
}"""


def check_look(reader, view=""):
    """Wide in one theme and narrow in the other. It leaves the page wide."""
    if not reader.page.evaluate("'axe' in window"):
        reader.page.evaluate(AXE.read_text("utf-8"))
    for width, theme in (768, None), (360, "dark"), (1440, "light"):
        reader.page.set_viewport_size({"width": width, "height": 900})
        assert reader.page.evaluate(OVERFLOW) == 0, (view, width)
        if theme:
            reader.page.emulate_media(color_scheme=theme)
            assert reader.page.evaluate(VIOLATIONS) == [], (view, theme)


@pytest.mark.parametrize("views", [playing_views, other_views, bench_views])
def test_axe_finds_nothing_and_nothing_scrolls_sideways(visit, views):
    reader = visit(reduced_motion="reduce")
    reader.page.add_style_tag(content=EVERYTHING_DRAWN)
    for view in views(reader):
        check_look(reader, view)


def test_the_main_screen_needs_no_scrolling_at_1440_by_900(visit):
    reader = visit(finished=MISSIONS)  # a link to a locked mission would add a notice
    bottom = """Math.max(...[...document.querySelectorAll("#controls, #side-by-side")].map(
        part => part.getBoundingClientRect().bottom + scrollY))"""
    bottoms = {view: reader.page.evaluate(bottom) for view in mission_views(reader, MISSIONS)}
    for name in benches.names():
        reader.go(f"#v=2&bench={name}")
        bottoms[name] = reader.page.evaluate(bottom)
    for name in DESIGNS.names:
        reader.go(f"#v=2&architecture={name}")
        bottoms[name] = reader.page.evaluate(bottom)
    assert {view: pixels for view, pixels in bottoms.items() if pixels > 900} == {}


def test_the_headline_figures_stay_in_view_on_a_phone(visit):
    reader = visit("#v=2", width=360, height=640, hand="touch")
    reader.press("#new-seed")
    assert reader.page.evaluate("scrollY") > 0
    assert 0 <= reader.page.locator("#pulse").bounding_box()["y"] < 300


def test_pictures_tiles_and_studies_can_be_read_at_every_size(visit):
    reader, flaws = visit("#v=2", reduced_motion="reduce"), {}
    reader.page.add_style_tag(content=EVERYTHING_DRAWN)
    for setup in (*CROWDED, *(f"bench={name}" for name in benches.names())):
        reader.go(f"#v=2&{setup}")
        if setup not in CROWDED:
            reader.wait_for_work()
        for width, height in SIZES:
            reader.page.set_viewport_size({"width": width, "height": height})
            flaws[setup, width, height] = reader.page.evaluate(FLAWS)
    assert {where: found for where, found in flaws.items() if found} == {}


def test_a_tall_embed_shows_its_toast_and_survives_its_licences_link(visit, site, tmp_path):
    (tmp_path / "index.html").write_text(
        f"""<!doctype html><link rel="icon" href="data:,">
        <iframe src="{site}index.html#v=2&mission=over-engineering&embed=controls,tiles" width="100%"
                height="3000" sandbox="allow-scripts allow-same-origin allow-downloads"></iframe>"""
    )
    with hosting(tmp_path) as host:
        reader = visit(None, address=site, width=1000, height=500)
        reader.origins.add(f"localhost:{host.server_port}")
        reader.page.goto(f"http://localhost:{host.server_port}/")
        frame = reader.page.frames[1]
        frame.wait_for_function(CAUGHT_UP)
        for control in "#setting-architecture-single", "#show-receipt", "#copy-receipt":
            frame.click(control)
        frame.wait_for_selector("#toast[style]:has-text('Receipt copied')")
        toast = frame.locator("#toast").bounding_box()
        assert 0 <= toast["y"] <= 500 - toast["height"]
        with reader.page.expect_download():
            frame.click(".colophon a:visible")
        assert frame.is_visible("#tiles")
    reader.complaints[:] = [each for each in reader.complaints if "clipboard" not in each.lower()]
