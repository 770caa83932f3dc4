"""How the lab shows inside someone else's page."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from lab.core.bench import INDEX, Bench
from lab.core.errors import InputError, unknown
from lab.core.setup import MODEL_VERSION

PANELS = {name: panel["title"] for name, panel in INDEX["panels"].items()}
THEMES = "auto", "light", "dark"
EXTRA_CONTROLS = {"events": "Events", "seed": "New seed", "more": "More levers"}
KEYS = "embed", "lock", "hide", "theme", "title"


def controls(bench: Bench) -> dict[str, str]:
    """What can be locked or hidden, by its word in a link."""
    return {each.flag: each.label for each in bench.settings.values() if each.about.main} | EXTRA_CONTROLS


def _words(kind: str, text: str, known: Collection[str]) -> tuple[str, ...]:
    given = [word.strip().lower().replace("_", "-") for word in text.split(",") if word.strip()]
    for word in given:
        if word not in known:
            raise unknown(kind, word, known)
    return tuple(word for word in known if word in given)


@dataclass(frozen=True)
class Embedding:
    panels: tuple[str, ...] = ("controls", "tiles", "stage", "grid")
    locked: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    theme: str = "auto"
    title: str = ""  # for the poster, which has no Python to look it up
    version: int = field(default=MODEL_VERSION, compare=False)  # that its host's page was written for

    @classmethod
    def take(cls, fields: dict[str, str], bench: Bench, version: int) -> Embedding | None:
        """Remove its own keys from a link's, and read them."""
        given = {key: fields.pop(key) for key in KEYS if key in fields}
        if "embed" not in given:
            if given:
                raise InputError(f"{next(iter(given))} needs embed, as in embed=controls,tiles.")
            return None
        locked, hidden = (_words("control", given.get(key, ""), controls(bench)) for key in ("lock", "hide"))
        theme = _words("theme", given.get("theme", ""), THEMES) or THEMES
        panels = _words("panel", given["embed"], PANELS)
        return cls(panels, locked, hidden, theme[0], given.get("title", "")[:200], version)

    def pairs(self) -> list[tuple[str, str]]:
        others = ",".join(self.locked), ",".join(self.hidden), self.theme.removeprefix("auto"), self.title
        return [
            ("embed", ",".join(self.panels)),
            *((key, text) for key, text in zip(KEYS[1:], others, strict=True) if text),
        ]

    def suited(self, bench: Bench, playing: bool) -> Embedding:
        """For another setup. A mission needs its controls, and has locks of its own."""
        known = () if playing else controls(bench)
        locked, hidden = (
            tuple(word for word in known if word in each) for each in (self.locked, self.hidden)
        )
        panels = tuple(word for word in PANELS if word in self.panels or (playing and word == "controls"))
        return replace(self, panels=panels, locked=locked, hidden=hidden)

    def state(self, control: str) -> str:
        return "hidden" if control in self.hidden else "locked" if control in self.locked else "open"
