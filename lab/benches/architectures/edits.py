"""Every single edit of a design. Each is a whole move, from one valid design to another."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from lab.benches.architectures import design_files, moves, stages
from lab.benches.architectures.design import Link, Pool, domain_name
from lab.benches.architectures.drafts import Draft, Table
from lab.benches.architectures.models import PRICE_TABLE, RULES, ever_listed, listed
from lab.core.errors import InputError

Values = Mapping[str, Any]
PAYLOADS = {
    "summary": "a summary",
    "request": "the request",
    "reports": "the reports so far",
    "full": "the full history",
}
SHORT_PAYLOADS = {"summary": "summary", "request": "request", "reports": "reports", "full": "full history"}
VERBS = {"call": "call", "handoff": "hand off to"}
SWITCHES = {"tool_search": "tool search", "skills": "skills", "code_mode": "code mode"}
COMPACTIONS = {
    "off": "keep its whole history",
    "mask": "mask old results",
    "summary": "summarise its history",
}
REASONING = 0, 500, 2000  # tokens a call
MODEL_KEYS = "model", "read_price", "write_price", "list_price", "slowness", "errors", *RULES


class Edit(NamedTuple):
    key: str
    words: str
    design: str  # the value of `architecture` that it leads to


class Offer(NamedTuple):
    """An edit that is yet to be tried, as one choice in a row of the canvas."""

    key: str
    words: str
    row: str
    label: str
    drafts: Callable[[], Iterable[Draft]]  # the first that is valid is taken
    chosen: bool | None = None  # whether it is how things are, where that can be said
    switch: bool = False  # it undoes itself, so it is an edit even when chosen

    @property
    def changes(self) -> bool:
        return self.switch or not self.chosen

    def edit(self) -> Edit:
        """Raise an `InputError` that says why, if it would break the design."""
        faults = []
        for draft in self.drafts():
            try:
                return Edit(self.key, self.words, draft.word())
            except InputError as fault:
                faults.append(fault)
        raise faults[0] if faults else InputError("A design needs at least one agent.")


def _key(*parts: object) -> str:
    """A name may hold any printable letter, so a tab parts them."""
    return "\t".join(map(str, parts))


def called(pool: Pool) -> str:
    """As in "the router", "the specialists" or "the billing agent"."""
    return f"the {pool.noun}{'s' * pool.divided}"


def model_of(pool: Pool, former: bool = False) -> str | None:
    """Lead, worker or a priced model's name. None, if no model has its figures, or with `former` ever had."""
    own = {key: value for key, value in pool.traits if key in MODEL_KEYS}
    named = (
        name for name in PRICE_TABLE["models"] if own in (ever_listed(name) if former else [listed(name)])
    )
    return next(named, None) if own else pool.model


def domain_offers(values: Values, name: str, domain: int) -> Iterator[Offer]:
    """Where one of an agent's domains can go."""
    design, title = design_files.load(values["architecture"]), domain_name(domain, values["domain_sizes"])
    held = stages.routes(design, values["domains"]).held
    if held[name][1:]:
        hire = partial(moves.hire, values, name, domain)
        yield Offer(_key("hire", name, domain), f"Give {title} to a new agent", "give", "A new agent", hire)
    for other, pool in design.pools.items():
        if domain not in held[other] and not pool.verifies:
            key, give = _key("give", name, domain, other), partial(moves.give, values, name, domain, other)
            yield Offer(key, f"Give {title} to {called(pool)}", "give", pool.role, give)


def team_offers(values: Values, name: str) -> Iterator[Offer]:
    design = design_files.load(values["architecture"])
    pool, routes = design.pools[name], stages.routes(design, values["domains"])
    who, served = called(pool), len(routes.served(name))
    if not pool.verifies:
        now = routes.headcount(pool, values["specialists"])
        for count in sorted({each for each in (1, 2, 3, 4, now, served * pool.works) if 0 < each <= served}):
            label = "One per domain" if 1 < count == served and pool.works else str(count)
            team = "one agent" if count == 1 else f"{count} agents" if label.isdigit() else label.lower()
            words = f"{'Split' if count > now else 'Merge'} {who} into {team}"
            divide = partial(moves.divide, values, name, count)
            yield Offer(_key("count", name, count), words, "count", label, divide, count == now)
        first = any(stage.entry is pool for stage in routes.stages)
        for role in ("supervisor", "router") if first else ("manager",):
            lead = partial(moves.lead, values, name, role)
            yield Offer(_key("lead", name, role), f"Put a {role} over {who}", "add", role, lead)
    if name == design.entry and (pool.works or design.leaving(name)):
        yield Offer("plan", f"Add a planner before {who}", "add", "planner", partial(moves.plan, values))
    if name in routes.stages[-1].holders and not pool.verifies:
        check = partial(moves.check, values, name)
        yield Offer(_key("check", name), f"Add a checker after {who}", "add", "checker", check)
    if len(design.pools) > 1:
        yield Offer(
            _key("remove", name), f"Remove {who}", "remove", "Remove", partial(moves.remove, values, name)
        )


def joining_offers(values: Values, name: str) -> Iterator[Offer]:
    """The links that an agent could have."""
    design = design_files.load(values["architecture"])
    pool, linked = design.pools[name], [each.target for each in design.links if each.source == name]
    for kind, verb in () if pool.verifies else VERBS.items():
        for other, target in design.pools.items():
            if other not in (name, *linked) and not target.verifies:
                key, join = _key("link", name, other, kind), partial(moves.join, values, name, other, kind)
                yield Offer(key, f"Let {called(pool)} {verb} {called(target)}", kind, target.role, join)


def trait_offers(values: Values, name: str, models: Sequence[str] = ()) -> Iterator[Offer]:
    """An agent's model and mechanisms. One that is as the settings have it follows them."""
    pool = design_files.load(values["architecture"]).pools[name]
    who, own, now = called(pool), dict(pool.traits), model_of(pool)

    def setting(changes: Table) -> Callable[[], list[Draft]]:
        return lambda: [Draft(values).set_agent(name, changes)]

    def trait(key: str, value: object, words: str, label: str) -> Offer:
        change = setting({key: None if value == values[key] else value})
        return Offer(_key(key, name, value), words, key, label, change, own.get(key, values[key]) == value)

    now = "lead" if now == "worker" and not values["tiers"] else now
    tiers = {"lead": "the lead model"} | ({"worker": "the second model"} if values["tiers"] else {})
    for model, label in (tiers | {each: each for each in models or PRICE_TABLE["models"]}).items():
        change = setting(dict.fromkeys(MODEL_KEYS) | {"model": None if model == "lead" else model})
        yield Offer(_key("model", name, model), f"Run {who} on {label}", "model", label, change, model == now)
    for key, label in SWITCHES.items() if pool.works else ():
        on = own.get(key, values[key])
        words = f"Take {label} from {who}" if on else f"Give {who} {label}"
        yield trait(key, not on, words, label)._replace(
            key=_key(key, name), row="uses", chosen=on, switch=True
        )
    for value, words in () if pool.verifies else COMPACTIONS.items():
        yield trait(
            "compaction",
            value,
            f"Have {who} {words.replace('its', 'their' if pool.divided else 'its')}",
            value,
        )
    for tokens in sorted({*REASONING, (dict(values) | own)["reasoning_tokens"]}):
        words = f"Let {who} reason for {tokens:,} tokens a call" if tokens else f"Stop {who} reasoning"
        yield trait("reasoning_tokens", tokens, words, f"{tokens:,}" if tokens else "off")


def link_offers(values: Values, link: Link) -> Iterator[Offer]:
    """`link` has the values of the settings that it follows."""
    design, ends = design_files.load(values["architecture"]), (link.source, link.target)
    source, target = (called(design.pools[each]) for each in ends)
    target = "each other" if link.among_peers else target

    def setting(changes: Table, targets: Sequence[str] = (link.target,)) -> Callable[[], list[Draft]]:
        return lambda: [Draft(values).set_links(link.source, targets, changes)]

    if not (link.ends_stage or link.among_peers):
        for kind, verb in VERBS.items():
            words, turn = f"Have {source} {verb} {target}", partial(moves.turn, values, *ends, kind)
            yield Offer(_key("kind", *ends, kind), words, "kind", kind, turn, kind == link.kind)
    for sends, label in PAYLOADS.items():
        if link.calls or sends != "request":
            words, change = f"Have {source} send {target} {label}", setting({"sends": sends})
            yield Offer(
                _key("sends", *ends, sends),
                words,
                "sends",
                SHORT_PAYLOADS[sends],
                change,
                sends == link.sends,
            )
    if link.calls:
        for returns, label in (("report", "a report"), ("full", "all the work")):
            words = f"Have {target} return {label} to {source}"
            change = setting({"returns": None if returns == "report" else returns})
            yield Offer(
                _key("returns", *ends, returns), words, "returns", label, change, returns == link.returns
            )
        team = [each.target for each in design.leaving(link.source)]
        words = f"Have {source} call {'in turn' if link.parallel else 'in parallel'}"
        change = setting({"parallel": not link.parallel or None}, team)
        yield Offer(_key("parallel", link.source), words, "how", "in parallel", change, link.parallel, True)
        words = f"Have {target} answer {f'through {source}' if link.direct else 'the user directly'}"
        change = setting({"direct": not link.direct or None})
        yield Offer(_key("direct", *ends), words, "how", "answers directly", change, link.direct, True)
    if link.by_model and link.tries:
        words = f"Give {source} the usual tries to reach {target}"
        yield Offer(_key("tries", *ends), words, "how", "usual tries", setting({"tries": None}), False, True)
    words = f"Remove the link from {source} to {target}"
    yield Offer(_key("unlink", *ends), words, "remove", "Remove", lambda: [Draft(values).unlink(*ends)])


def offers(values: Values, models: Sequence[str] = (), distinct: bool = False) -> Iterator[Offer]:
    """Those that would change something, each once. Some may turn out to break the design.

    Where domains are alike, the `distinct` offers move only the first of each agent's.
    """
    design = design_files.settled(values)
    found: list[Offer] = []
    for name, held in stages.routes(design, values["domains"]).held.items():
        found += [
            *team_offers(values, name),
            *joining_offers(values, name),
            *trait_offers(values, name, models),
        ]
        for domain in held[:1] if distinct and not values["domain_sizes"] else held:
            found += domain_offers(values, name, domain)
    found += [offer for link in design.links for offer in link_offers(values, link)]
    return iter({each.key: each for each in found if each.changes}.values())


def edits(values: Values, models: Sequence[str] = ()) -> Iterator[Edit]:
    """Every valid edit of the design of some settings. `models` limits the priced models on offer."""
    for offer in offers(values, models):
        try:
            yield offer.edit()
        except InputError:
            continue
