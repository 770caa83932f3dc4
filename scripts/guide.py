"""Write docs/teaching.md, whose figures and links are all computed: `python -m scripts.guide`."""

from functools import partial
from pathlib import Path

import jinja2

import lab
from lab import api, benches
from lab.core.setup import MODEL_VERSION
from lab.missions import mission_files
from lab.state import links

HERE = Path(__file__).parent
GUIDE = HERE.parent / "docs/teaching.md"


def guide() -> str:
    missions = {
        each.key: each for name in benches.names() for each in mission_files.built_in(benches.load(name))
    }

    challenges = {each.key: each for each in mission_files.challenges(benches.load("architectures"))}

    def scene(number: int) -> str:
        prologue = mission_files.find(benches.load("architectures"), "prologue")
        link = links.opening(prologue, number - 1)
        return f"{api.LOCAL_SITE}{link.fragment()}"

    def mission(key: str) -> str:
        found = (missions | challenges)[key if "/" in key else f"architectures/{key}"]
        short = f"#v={MODEL_VERSION}&bench={found.bench.name}&mission={found.name}"
        short = short.replace("&bench=architectures", "") + "&unlock=true" * (not found.alone)
        assert links.read_link(short) == links.opening(found)
        return f"[{found.title}]({api.LOCAL_SITE}{short})"

    text = (HERE / "teaching.md.jinja").read_text("utf-8")
    template = jinja2.Template(
        text, undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    original = partial(lab.run, preset="original")
    return str(
        template.render(
            original=original,
            missions=missions,
            challenges=challenges,
            mission=mission,
            scene=scene,
            site=api.LOCAL_SITE,
        )
    )


if __name__ == "__main__":
    GUIDE.write_text(guide(), "utf-8")
