"""A cold start: a new browser with an empty cache. Then a return visit in the same browser."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.hosting import Host, load, new_browser
from lab.core.tables import Table

ROUNDS = 3


class Start(NamedTuple):
    first_screen_s: float
    ready_s: float
    megabytes: float
    return_s: float
    return_megabytes: float


def _start(host: Host, megabits: int) -> Start:
    host.megabits, host.sent = megabits, 0
    with new_browser() as page:
        ready = load(page, host.url)
        painted = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0]?.startTime ?? NaN")
        cold = host.sent
        page.wait_for_timeout(1000)  # in which a service worker can store the site
        page.goto("about:blank")
        host.sent = 0
        return Start(painted / 1000, ready, cold / 1e6, load(page, host.url), host.sent / 1e6)


def _first_move(host: Host) -> list[float]:
    host.megabits = 20
    with new_browser() as page:
        page.add_init_script(path=Path(__file__).parent / "first_move.js")
        page.goto(host.url, wait_until="commit")
        return list(page.evaluate("firstMove"))


def tables(against: Path | None) -> Iterator[Table]:
    hosts, rows = [Host(), *([Host(against)] if against else [])], []
    seconds, kilobytes = map(median, zip(*(_first_move(hosts[0]) for _ in range(7)), strict=True))
    yield Table(
        "The first move, at 20 Mbit/s", ["Answered", "Files"], [[f"{seconds:.2f} s", f"{kilobytes:.0f} KB"]]
    )
    for megabits in 0, 20:
        rounds = [[_start(host, megabits) for host in hosts] for _ in range(ROUNDS)]
        for index, name in enumerate(["Swarm Lab", "The other site"][: len(hosts)]):
            figures = (median(column) for column in zip(*(each[index] for each in rounds), strict=True))
            slower = median(each[index].ready_s / each[0].ready_s for each in rounds)
            link = f"{megabits} Mbit/s" if megabits else "loopback"
            rows.append([name, link, *(f"{figure:.3f}" for figure in figures), f"{slower:.2f}x"])
    yield Table(
        "Cold start",
        ["Site", "Link", "First paint (s)", "Ready (s)", "Gzipped MB", "Return (s)", "Return MB", "Time"],
        rows,
    )
