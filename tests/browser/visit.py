"""One reader's visit, driven through the real controls."""

import json
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from lab.build import server

from lab.core.settings import spell
from lab.missions.progress import FORMAT

CAUGHT_UP = "document.documentElement.matches('[data-lab-state=ready]:not([data-lab-busy])')"
FOLLOW = """link => new Promise(done => {
    if (location.hash === link) return done();
    addEventListener("hashchange", () => done(), { once: true });
    location.hash = link;
})"""
# The address bar is written a few times a second at most.
WRITTEN_LINK = """async () => {
    const beside = document.querySelector("link[href$='/morph.js']").href;
    const { current } = await import(new URL("address.js", beside));
    while (current() !== location.href) await new Promise(go => setTimeout(go, 10));
    return location.hash;
}"""
NO_SERVICE_WORKER = (
    "if (navigator.serviceWorker) navigator.serviceWorker.register = () => new Promise(() => {})"
)
# Once for each tab, so that progress outlasts a reload.
NO_PROGRESS = """if (window === top && location.protocol === "http:" && !sessionStorage.begun) {
    localStorage.clear();
    sessionStorage.begun = true;
}"""


@contextmanager
def hosting(folder):
    with server.listen(0) as host:
        host.folder = folder
        threading.Thread(target=host.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


class Visit:
    """A new tab. Its profile is shared, so a test puts routes and scripts on the `page`."""

    def __init__(
        self,
        context,
        address,
        width=1440,
        height=900,
        hand="mouse",
        finished=(),
        permissions=(),
        service_workers="block",
        **media,
    ):
        self.address, self.hand, self.complaints = address, hand, []
        self.origins = {urlsplit(address).netloc}
        self.page = page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(**media)
        page.set_default_timeout(60_000)
        page.add_init_script(NO_PROGRESS)
        if permissions:
            context.grant_permissions(permissions, origin=address)
        if service_workers == "block":  # it would store the whole site for each test
            page.add_init_script(NO_SERVICE_WORKER)
        else:
            context.on("request", self._check_service_worker)
        if finished:
            records = {mission.key: {"cleared": len(mission.stages)} for mission in finished}
            stored = json.dumps(json.dumps({"format": FORMAT, "missions": records}))
            page.add_init_script(f"localStorage['swarm-lab-progress'] ??= {stored}")
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.complaints.append(said.text))
        page.on("request", self._check_origin)

    def _check_service_worker(self, request):
        if request.service_worker and request.service_worker.url.startswith(self.address):
            self._check_origin(request)

    def _check_origin(self, request):
        parts = urlsplit(request.url)
        if parts.scheme not in ("data", "blob") and parts.netloc not in self.origins:
            self.complaints.append(f"A request went to {request.url}")

    def leave(self, forget):
        """Close the tab. To `forget` clears all that its origin has stored."""
        context = self.page.context
        self.page.close()
        context.clear_permissions()
        if forget:
            devtools = context.new_cdp_session(context.pages[0])
            origin = f"http://{urlsplit(self.address).netloc}"
            devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
            devtools.detach()

    def load(self, fragment="", wait=True):
        self.page.goto(self.address + fragment)
        if wait:
            self.settle()

    def go(self, fragment):
        """Follow a link without loading the page again."""
        self.page.evaluate(FOLLOW, fragment)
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
        return self.page.evaluate(WRITTEN_LINK)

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
