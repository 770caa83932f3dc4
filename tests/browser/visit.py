"""One reader's visit, driven through the real controls."""

import json
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from lab.build import server

from lab.core.settings import spell
from lab.missions.progress import FORMAT

CAUGHT_UP = "document.documentElement.matches('[data-lab-state=ready]:not([data-lab-busy])')"


@contextmanager
def hosting(folder):
    with server.listen(0) as host:
        host.folder = folder
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


class Visit:
    def __init__(self, browser, address, width=1440, height=900, hand="mouse", finished=(), **options):
        self.address, self.hand, self.complaints = address, hand, []
        if hand == "touch":
            options |= {"has_touch": True, "is_mobile": True}
        options.setdefault("service_workers", "block")  # it would store the whole site for each test
        self.origins = {urlsplit(address).netloc}
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        if finished:
            records = {mission.key: {"cleared": len(mission.stages)} for mission in finished}
            stored = json.dumps(json.dumps({"format": FORMAT, "missions": records}))
            self.context.add_init_script(f"localStorage['swarm-lab-progress'] ??= {stored}")
        self.page = page = self.context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.complaints.append(said.text))
        self.context.on("request", self._check_origin)

    def _check_origin(self, request):
        parts = urlsplit(request.url)
        if parts.scheme not in ("data", "blob") and parts.netloc not in self.origins:
            self.complaints.append(f"A request went to {request.url}")

    def load(self, fragment="", wait=True):
        self.page.goto(self.address + fragment)
        if wait:
            self.settle()

    def go(self, fragment):
        """Follow a link without loading the page again."""
        self.page.evaluate(
            """link => new Promise(done => {
                if (location.hash === link) return done();
                addEventListener("hashchange", () => done(), { once: true });
                location.hash = link;
            })""",
            fragment,
        )
        self.settle()

    def settle(self):
        self.page.wait_for_function(CAUGHT_UP, polling=5)

    def wait_for_work(self):
        self.settle()
        self.page.wait_for_function("!('labWorking' in document.documentElement.dataset)", polling=10)

    @property
    def digest(self):
        return self.page.get_attribute("html", "data-lab-digest")

    @property
    def link(self):
        self.page.wait_for_timeout(350)  # the address bar is written a few times a second at most
        return self.page.evaluate("location.hash")

    @property
    def tiles(self):
        found = self.page.evaluate(
            "[...document.querySelectorAll('[data-metric]')].map(e => [e.dataset.metric, e.dataset.value])"
        )
        return {metric: json.loads(value) for metric, value in found}

    def text(self, selector):
        return self.page.inner_text(selector)

    def tab_to(self, selector):
        for _ in range(250):
            if self.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"The Tab key never reaches {selector}")

    def type(self, selector, text):
        self.page.fill(selector, str(text))
        self.page.keyboard.press("Enter")
        self.settle()

    def unfold(self):
        while self.page.locator("details:not([open])").count():
            self.page.evaluate(
                "for (const each of document.querySelectorAll('details:not([open]) > summary')) each.click()"
            )
            self.settle()

    def press(self, selector):
        if self.hand != "keyboard":
            (self.page.tap if self.hand == "touch" else self.page.click)(selector)
        elif self.page.get_attribute(selector, "type") == "radio":
            self.tab_to(f"[name={self.page.get_attribute(selector, 'name')}]")
            while not self.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                self.page.keyboard.press("ArrowRight")
            self.page.keyboard.press("Space")
        else:
            self.tab_to(selector)
            self.page.keyboard.press("Space")
        self.settle()

    def pick_bench(self, name):
        self.page.select_option("#bench-picker", name)
        self.settle()

    def slide(self, selector, value):
        slider = self.page.locator(selector)
        value *= 100 if slider.get_attribute("data-suffix") else 1
        low, high, step = (float(slider.get_attribute(name)) for name in ("min", "max", "step"))
        if self.hand == "keyboard":
            self.tab_to(selector)
            notches = round((value - float(slider.input_value())) / step)
            for _ in range(abs(notches)):
                self.page.keyboard.press("ArrowRight" if notches > 0 else "ArrowLeft")
        else:
            box, thumb = slider.bounding_box(), 22
            across = thumb / 2 + (box["width"] - thumb) * (value - low) / (high - low)
            (slider.tap if self.hand == "touch" else slider.click)(
                position={"x": across, "y": box["height"] / 2}
            )
        self.settle()

    def solve(self, stage):
        for name in stage.controls:
            setting, value = stage.start.bench.settings[name], stage.solution.values[name]
            if value == stage.start.values[name]:
                continue
            if setting.kind == "choice":
                self.press(f"#setting-{setting.flag}-{spell(value)}")
            elif setting.kind == "switch":
                self.press(f"#setting-{setting.flag}")
            else:
                self.slide(f"#setting-{setting.flag}", value)

    def play(self, mission):
        """From its first screen to the next mission's."""
        assert self.text("#heading") == mission.title
        self.press("#predict-2")
        for stage in mission.stages:
            assert not self.page.is_visible("#advance")
            self.press("#hint")
            self.solve(stage)
            assert "Solved" in self.text("#heading")
            assert self.page.is_visible("#reveal") == (stage is mission.stages[-1])
            self.press("#advance")
