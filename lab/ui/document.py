"""The whole HTML page, with its first screen already in it."""

import json

from markupsafe import Markup

from lab.state import playing
from lab.ui.screen import Screen
from lab.ui.templating import STATIC, render, styles
from lab.ui.visit import Visit

NOT_PRELOADED = "early", "component", "plots"


def page(assets: str, head: str = "", body: str = "", licences: str = "", libraries: str = "") -> str:
    """`head` and `body` are the HTML that starts Python.

    `assets` is the address of the `static` folder, and `libraries` that of Idiomorph's, if it is another.
    """
    idiomorph = f"./{libraries or assets}idiomorph.js"
    imports = Markup('<script type="importmap">{}</script>\n<link rel="modulepreload" href="{}">\n').format(
        Markup(json.dumps({"imports": {"idiomorph": idiomorph}})), idiomorph
    )
    visit = Visit()
    playing.play(visit.session)
    return str(
        render(
            "ui/templates/document.html",
            screen=Screen(visit),
            assets=assets,
            styles=styles(),
            early=Markup((STATIC / "early.js").read_text("utf-8")),
            modules=sorted(path.name for path in STATIC.glob("*.js") if path.stem not in NOT_PRELOADED),
            licences=licences,
            head=imports + Markup(head),  # an import map must come before any module
            body=Markup(body),
        )
    )
