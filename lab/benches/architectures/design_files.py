"""Reading designs from TOML, and packing one into the word that stands for it in a setup or a link."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lab.benches.architectures import stages
from lab.benches.architectures.design import DOMAIN_NAMES, Design, Follows, Link, Pool
from lab.benches.architectures.models import PRICE_TABLE, Traits, listed
from lab.core.errors import InputError, listing, quote, unknown
from lab.formats import files, packing
from lab.formats.fields import Fields, expect, within

FORMAT = 1
FOLDER = Path(__file__).parent / "designs"
LEADING = 3  # the first built-in designs, which are shown side by side
MOST_POOLS, MOST_LINKS, MOST_DOMAINS, MOST_TOKENS = 12, 40, 32, 100_000
LONGEST_WORD = 1800  # so that a link has room for two, and a receipt for one
PACKED = re.compile(r"[a-z0-9-]*\.[a-z2-7]{8,}")
SIZES = (
    "prompt_tokens",
    "supervisor_prompt_tokens",
    "output_tokens",
    "summary_tokens",
    "report_tokens",
    "answer_tokens",
)
# The least and the most of each number that an agent may have for its own.
TRAIT_BOUNDS = {
    "cache_read": (0, 1),
    "slowness": (0, 20),
    "errors": (0, 20),
    "list_price": (0.001, 500),
    "read_price": (0, 1000),
    "write_price": (0, 1000),
}
TRAIT_BOUNDS |= dict.fromkeys(("cache_write", "long_read", "long_write"), (1, 20))
POOL_KEYS = "tools", "count", "prompt_tokens", "model", "verifies", "first_subtask", *Traits._fields
CALL_KEYS = "returns", "parallel", "reading_call", "direct"
LINK_KEYS = "from", "to", "kind", "chosen_by", "sends", *CALL_KEYS, "tries"
LINK_SIZES = "definition_tokens", "message_tokens", "overhead_tokens"


def _text(text: str, name: str, longest: int) -> str:
    if not (text.strip() and text.isprintable() and len(text) <= longest):
        raise InputError(f"{name} must be one line of 1 to {longest} characters, not {quote(text)}.")
    return text


def _word(fields: Fields, key: str, words: Collection[str], *default: str) -> str:
    if (word := fields.get(key, str, *default).strip().lower()) not in words:
        raise InputError(f"{key} must be {listing(words)}, not {quote(word)}.")
    return word


def _number(fields: Fields, key: str, least: float, most: float, kind: type = int) -> Any:
    number: Any = fields.get(key, kind) if key in fields else None
    if number is not None and not least <= number <= most:
        raise InputError(f"{key} must be from {least} to {most:,}, not {quote(number)}.")
    return number


def _follows(table: dict[str, Any], key: str, settings: Collection[str]) -> Follows | None:
    if not isinstance(table.get(key), dict):
        return None
    with within(key):
        return Follows(_word(Fields(table[key], "setting"), "setting", settings))


def _domain(entry: object) -> int:
    if type(entry) is int and 1 <= entry <= MOST_DOMAINS:
        return entry - 1
    if (name := str(entry).strip().capitalize()) in DOMAIN_NAMES:
        return DOMAIN_NAMES.index(name)
    raise InputError(
        f"A domain is a number from 1 to {MOST_DOMAINS}, or {listing(DOMAIN_NAMES)}, not {quote(entry)}."
    )


def _priced(table: object) -> dict[str, Any]:
    """A pool with its named model's prices and rules in place of the name, since those may change."""
    model = Fields(table, *POOL_KEYS).get("model", str, "lead").strip().lower()
    own, models = dict(expect(table, dict, "This")), PRICE_TABLE["models"]
    if model in ("lead", "worker"):
        return own
    if model not in models:
        raise unknown("model", model, ["lead", "worker", *models])
    del own["model"]
    return listed(model) | own


def _trait(fields: Fields, key: str) -> Any:
    kind = Traits.__annotations__[key]
    if kind is str:
        return _word(fields, key, ("off", "mask", "summary"))
    return (
        fields.get(key, bool)
        if kind is bool
        else _number(fields, key, *TRAIT_BOUNDS.get(key, (0, 10_000_000)), kind)
    )


def _pool(name: str, table: dict[str, Any]) -> Pool:
    fields = Fields(table, *POOL_KEYS)
    tools: str | tuple[int, ...]
    if isinstance(table.get("tools"), list):
        if not (tools := tuple(sorted({_domain(each) for each in table["tools"]}))):
            raise InputError('tools lists no domain. Write tools = "none".')
    else:
        tools = _word(fields, "tools", ("none", "all", "share", "rest"))
    if ("read_price" in fields) != ("write_price" in fields):
        raise InputError("read_price and write_price go together.")
    prompt = _follows(table, "prompt_tokens", SIZES) or _number(fields, "prompt_tokens", 0, MOST_TOKENS)
    return Pool(
        _text(name, "Its name", 30),
        tools,
        _number(fields, "count", 1, MOST_DOMAINS),
        Pool.prompt_tokens if prompt is None else prompt,
        _word(fields, "model", ("lead", "worker"), "lead"),
        tuple((key, _trait(fields, key)) for key in Traits._fields if key in fields),
        fields.get("verifies", bool, False),
        _word(fields, "first_subtask", ("elsewhere", "own", "any"), "elsewhere"),
    )


def _agent(fields: Fields, key: str, pools: Collection[str]) -> str:
    if (name := fields.get(key, str)) not in pools:
        with within(key):
            raise unknown("agent", name, pools)
    return name


def _link(number: int, table: dict[str, Any], pools: Collection[str]) -> Link:
    fields = Fields(table, *LINK_KEYS, *LINK_SIZES)
    calls = (kind := _word(fields, "kind", ("call", "handoff"))) == "call"
    if not calls and (misplaced := [key for key in CALL_KEYS if key in fields]):
        raise InputError(f"{misplaced[0]} is for a call. A handoff does not return, and is taken in turn.")
    payloads = ("summary", "request", "reports", "full") if calls else ("summary", "reports", "full")
    return Link(
        number,
        _agent(fields, "from", pools),
        _agent(fields, "to", pools),
        kind,
        _word(fields, "chosen_by", ("model", "code"), "model"),
        _follows(table, "sends", ["handoff"])
        or _word(fields, "sends", payloads, "summary" if calls else "full"),
        _word(fields, "returns", ("report", "full"), "report"),
        _follows(table, "parallel", ["parallel"]) or fields.get("parallel", bool, False),
        _follows(table, "reading_call", ["reading_call"]) or fields.get("reading_call", bool, False),
        fields.get("direct", bool, False),
        _number(fields, "tries", 1, 20),
        _number(fields, "definition_tokens", 0, MOST_TOKENS),
        _follows(table, "message_tokens", SIZES) or _number(fields, "message_tokens", 0, MOST_TOKENS),
        _number(fields, "overhead_tokens", 0, MOST_TOKENS) or 0,
    )


def _read(table: object) -> tuple[Design, dict[str, Any]]:
    """A design, and its table as a link holds it."""
    fields = Fields(table, "format", "title", "summary", "entry", "answers", "agents", "links")
    if fields.get("format", int, FORMAT) != FORMAT:
        raise InputError(f"format must be {FORMAT}. The design may come from a newer Swarm Lab.")
    agents, pools, links = dict(fields.get("agents", dict)), {}, list[Link]()
    if not 1 <= len(agents) <= MOST_POOLS:
        raise InputError(
            f"agents must hold 1 to {MOST_POOLS} entries, not {len(agents)}. A count makes one into several."
        )
    for name in agents:
        with within(f"agents.{str(name)[:30]}"):
            agents[name] = _priced(agents[name])
            pools[name] = _pool(expect(name, str, "Its name"), agents[name])
    for number, entry in enumerate(fields.each("links", dict, least=0, most=MOST_LINKS), 1):
        with within(f"link {number}"):
            link = _link(number, entry, pools)
        if any((each.source, each.target) == (link.source, link.target) for each in links):
            raise InputError(f"{link.place}: An earlier link joins the same agents.")
        links.append(link)
    design = Design(
        _text(fields.get("title", str, "Your design"), "title", 40),
        _text(fields.get("summary", str), "summary", 200) if "summary" in fields else "",
        _agent(fields, "entry", pools),
        _agent(fields, "answers", pools) if "answers" in fields else None,
        pools,
        tuple(links),
    )
    stages.routes(design, _fewest_domains(design))
    return design, {**expect(table, dict, "This"), "agents": agents}


def _fewest_domains(design: Design) -> int:
    """Enough to check a design with, before any workload is known."""
    kinds = [pool.tools for pool in design.pools.values()]
    named = max((max(tools) + 1 for tools in kinds if isinstance(tools, tuple)), default=0)
    return named + any(tools in ("all", "share", "rest") for tools in kinds) or 1


@cache
def _paths() -> dict[str, Path]:
    return {re.sub(r"^\d+-", "", path.stem).lower(): path for path in sorted(FOLDER.glob("*.toml"))}


@lru_cache(maxsize=128)
def _loaded(word: str) -> tuple[Design, dict[str, Any]]:
    if path := _paths().get(word):
        with within(path.name):
            return _read(files.toml(path.read_text("utf-8")))
    return _read(next(files.documents(packing.unpack_word(word.partition(".")[2], "design")))[0])


def _word_for(design: Design, table: dict[str, Any]) -> str:
    name = "-".join(re.findall(r"[a-z0-9]+", design.title.lower())) or "design"
    word = f"{name}.{packing.pack_word(json.dumps(table, separators=(',', ':')))}"
    if len(word) > LONGEST_WORD:
        raise InputError("The design is too large to go in a link. Shorten its names and its summary.")
    return word


@lru_cache(maxsize=128)
def _repacked(word: str) -> str:
    return _word_for(*_loaded(word))


def load(word: str) -> Design:
    """The design that a value of `architecture` stands for."""
    return _loaded(word)[0]


def table_of(word: str) -> dict[str, Any]:
    """As in its file. It is shared, so copy what you change."""
    return _loaded(word)[1]


@lru_cache(maxsize=128)
def _under(word: str, values: tuple[Any, ...]) -> Design:
    return (design := load(word)).under(dict(zip(design.followed, values, strict=True)))


def settled(values: Mapping[str, Any]) -> Design:
    """The design of some settings, with the value of each one that it follows."""
    word = values["architecture"]
    return _under(word, tuple(values[name] for name in load(word).followed))


def check(values: Mapping[str, Any]) -> None:
    """Refuse a design that does not suit the number of domains."""
    design = load(values["architecture"])
    with within(design.title):
        stages.routes(design, values["domains"])


class Designs:
    """The values of `architecture`: a built-in design's name, or a whole design in one word."""

    kind = "design"

    @property
    def names(self) -> list[str]:
        return list(_paths())

    def read(self, given: object) -> str | None:
        if isinstance(given, str):
            word = given.strip().lower()
            return _repacked(word) if PACKED.fullmatch(word) else word if word in _paths() else None
        return _word_for(*_read(given)) if isinstance(given, dict) else None

    def label(self, word: str) -> str:
        title = load(word).title
        taken = word not in _paths() and any(load(name).title == title for name in _paths())
        return f"{title} (yours)" if taken else title

    def summary(self, word: str) -> str:
        return load(word).summary

    def text(self, word: str) -> str:
        """As a file to edit."""
        return _paths()[word].read_text("utf-8") if word in _paths() else files.toml_text(_loaded(word)[1])


DESIGNS = Designs()


class Having(Collection[str]):
    """The designs that have a feature, as what a setting needs."""

    def __init__(self, feature: str) -> None:
        self._feature = feature

    def __contains__(self, word: object) -> bool:
        return self._feature in load(str(word)).features

    def __iter__(self) -> Iterator[str]:
        return (name for name in _paths() if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def having(feature: str) -> tuple[str, Having]:
    return "architecture", Having(feature)
