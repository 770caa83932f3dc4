import pytest

import lab
from lab import benches
from lab.missions import mission_files
from tests.state.test_links import GOLDEN

MISSIONS = mission_files.built_in(benches.load("architectures"))


@pytest.mark.parametrize(("hand", "width"), [("mouse", 1440), ("keyboard", 1440), ("touch", 360)])
def test_every_mission_can_be_finished(visit, hand, width):
    reader = visit(hand=hand, width=width)
    for scene in mission_files.prologue(MISSIONS[0].bench).stages:
        assert reader.text("#heading") == scene.title
        reader.press("[data-next]")
    for name in benches.names():
        for mission in mission_files.built_in(benches.load(name)):
            reader.play(mission)
        assert reader.text("#heading") == "What you learned"
        if name != benches.names()[-1]:
            reader.press("#open-map")
            following = benches.load(benches.names()[benches.names().index(name) + 1])
            reader.press(f"#mission-{mission_files.built_in(following)[0].name}")


def test_progress_survives_a_reload(visit):
    reader = visit("#v=2&view=benches")
    assert reader.page.is_disabled(f"#mission-{MISSIONS[1].name}")
    reader.press(f"#mission-{MISSIONS[0].name}")
    reader.play(MISSIONS[0])
    reader.page.goto("about:blank")
    reader.load()
    assert reader.text("#heading") == MISSIONS[1].title


def test_digests_equal_cpythons(visit):
    assert len(GOLDEN) >= 30
    assert any(lab.run(link=link).outcomes["tokens_read"].max() > 2**31 for link in GOLDEN)
    reader = visit()
    for link, digest in GOLDEN.items():
        reader.go(link)
        assert reader.digest == digest, link
        if "mission=" not in link:  # whose tiles are of the seeds that it is graded on
            metrics = lab.run(link=link).metrics
            assert reader.tiles == pytest.approx({name: each.value for name, each in metrics.items()})
