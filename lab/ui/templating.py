"""Jinja, set up so that text is always escaped."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from lab.core.measures import units
from lab.drawing.geometry import leg
from lab.formats.files import LARGEST_SMALL_FILE
from lab.ui import decision_charts

PACKAGE = Path(__file__).parent.parent
STATIC = PACKAGE / "ui/static"
STYLES = (
    "tokens",
    "base",
    "layout",
    "controls",
    "levers",
    "mission",
    "results",
    "replay",
    "canvas",
    "charts",
    "decisions",
    "real",
    "plots",
    "teaching",
    "focus",
    "course",
)
COMPILED = PACKAGE / "compiled_templates"  # only in the compiled site, where parsing them would be slow


class Environment(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Keys before attributes: the settings are a dict, and raising for each miss is slow in a browser."""
        return obj[attribute] if type(obj) is dict and attribute in obj else getattr(obj, attribute)


def action(do: str, **arguments: object) -> Markup:
    """The attribute that makes an element send an action to `Conversation`."""
    return Markup(f'data-action="{escape(json.dumps(dict(do=do, **arguments)))}"')


def remembered(macro: Callable[..., Markup], calls: int) -> Callable[..., Markup]:
    """For a macro whose arguments never change once made. Most of a screen is as it was before."""
    return lru_cache(calls, typed=True)(macro)


def unbroken(sentence: str) -> Markup:
    """A browser would end a line between a sign and its dollars, and a saving would then read as a cost."""
    whole = Markup('<span class="unbroken">{}</span>')
    words = sentence.split(" ")
    return Markup(" ").join(
        whole.format(word) if re.search(r"[+\N{MINUS SIGN}]\$", word) else word for word in words
    )


def titled(entries: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The options of a menu."""
    return [(name, each["title"] if isinstance(each, dict) else each.title) for name, each in entries.items()]


@cache
def environment() -> Environment:
    loader = jinja2.ModuleLoader(COMPILED) if COMPILED.is_dir() else jinja2.FileSystemLoader(PACKAGE)
    made = Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    made.globals |= {"action": action, "leg": leg, "units": units, "charts": decision_charts}
    made.globals["largest_small_file"] = LARGEST_SMALL_FILE
    made.filters |= {
        "titled": titled,
        "unbroken": unbroken,
        "remembered": remembered,
        "percent": lambda share: f"{100 * share:.2f}%",
        "commas": "{:,.0f}".format,
    }
    return made


def styles() -> Markup:
    return Markup("".join((STATIC / f"{name}.css").read_text("utf-8") for name in STYLES))


def render(template: str, /, **context: object) -> Markup:
    return Markup(environment().get_template(template).render(context))


def compile_templates() -> None:
    environment().compile_templates(COMPILED, extensions=["html"], zip=None, ignore_errors=False)
