"""Play the site, and write the README's recording and the link's preview: `python -m scripts.record`."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.hosting import Host, load, new_browser

ROOT = Path(__file__).parent.parent
RECORDING, PREVIEW = ROOT / "docs/recording.gif", ROOT / "site/preview.png"
FRAME_MILLISECONDS = 130
POSTER = """
#controls, .onward, .masthead > :not(h1), .words p, .colophon, .help { display: none !important }
#scene, #scene .words { max-width: 820px !important }
.picture { max-height: 330px !important }
"""


class Recorder:
    def __init__(self, page: Page) -> None:
        self.page, self.frames, self.durations = page, list[Image.Image](), list[int]()

    def shot(self) -> Image.Image:
        return Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")

    def hold(self, milliseconds: int) -> None:
        self.page.wait_for_timeout(400)
        self.frames.append(self.shot())
        self.durations.append(milliseconds)

    def watch(self) -> None:
        """Until the replay ends."""
        self.page.wait_for_selector("[data-live-player=playing]")
        while self.page.is_visible("[data-live-player=playing]"):
            self.frames.append(self.shot())
            self.durations.append(FRAME_MILLISECONDS)

    def press(self, selector: str, milliseconds: int) -> None:
        self.page.click(selector)
        self.hold(milliseconds)


def record(page: Page) -> None:
    recorder = Recorder(page)
    page.set_viewport_size({"width": 960, "height": 720})
    recorder.hold(1800)
    page.click("#next")
    recorder.watch()
    recorder.hold(1200)
    recorder.press("#next", 1800)
    recorder.press("#next", 900)
    for _ in range(5):
        page.press("#setting-tools", "ArrowRight")
        recorder.hold(300)
    recorder.hold(1300)
    recorder.press("#next", 1300)
    recorder.press("#setting-architecture-supervisor", 2200)
    page.evaluate("location.hash = '#v=2&tools=256&architecture=supervisor&edit=true'")
    page.wait_for_selector("#cv-tree")
    recorder.hold(2500)
    first, *others = (each.quantize(128, dither=Image.Dither.NONE) for each in recorder.frames)
    first.save(
        RECORDING, save_all=True, append_images=others, duration=recorder.durations, loop=0, optimize=True
    )


def preview(page: Page) -> None:
    page.set_viewport_size({"width": 1200, "height": 630})
    page.evaluate("location.hash = '#v=2&mission=prologue&stage=5&architecture=supervisor'")
    page.wait_for_selector("#scene .delta.better")
    page.add_style_tag(content=POSTER)
    page.evaluate("heading.textContent = 'When do several AI agents beat one?'")
    page.wait_for_timeout(500)
    Recorder(page).shot().quantize(128, dither=Image.Dither.NONE).save(PREVIEW, optimize=True)


if __name__ == "__main__":
    with new_browser() as opened:
        load(opened, Host().url)
        record(opened)
        preview(opened)
