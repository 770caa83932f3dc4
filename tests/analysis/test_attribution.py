"""A change's parts and its sentence, against a second reckoning from the exported rows alone."""

import math
import random
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import lab
from lab import benches
from lab.analysis.comparison import Comparison
from lab.core.setup import Setup

CHANGES = 340  # for each of six benches
TASKS = {"control": 20, "network": 12}
# For each metric: a column that counts something, its factor, and the columns of what that comes to.
COUNTED = {
    "cost_per_1000_tasks": [
        ("read_definitions", "definitions", "cost_definitions"),
        ("read_prompts", "prompts", "cost_prompts"),
        ("read_history", "history", "cost_history"),
        ("read_for_cards", "reading", "cost_reading"),
        ("written_for_cards", "writing", "cost_writing"),
        ("tokens_written", "writing", "cost_writing"),
        ("tokens_chat", "chat", "cost_chat"),
        ("tokens_proof", "proof", "cost_proof"),
    ],
    "latency_p95_s": [
        ("path_work_calls", "work_calls", "latency_work"),
        ("path_coordination_calls", "coordination_calls", "latency_coordination"),
        ("path_cards", "cards", "latency_cards"),
    ],
}
RATES = {  # by the last word of a column's name
    "cost_per_1000_tasks": lambda word: "cache" if word == "cache" else "prices",
    "latency_p95_s": lambda word: {"tools": "tool", "cards": "card"}.get(word, word) + "_time",
}
REASON = r"(?:, (mainly from|and no one cause leads:) (.+?) \(([+−])\$?([\d,.]+)(?: s| pts)?\))"


def any_value(setting, dice):
    if setting.kind == "choice":
        return dice.choice(list(setting.about.choice_labels))
    if setting.kind == "switch":
        return dice.random() < 0.5
    if setting.kind == "sizes":
        return ",".join(f"{dice.randint(1, 90)}x{dice.randint(20, 900)}" for _ in range(dice.randint(3, 9)))
    low, high = setting.about.plausible or (setting.bounds[0], min(setting.bounds[1], 3))
    return dice.randint(int(low), int(high)) if setting.kind == "whole" else dice.uniform(low, high)


def walk(bench, dice):
    """Setups that each differ from the last in up to three settings that matter, or in their events."""
    setup = Setup(bench, tasks=TASKS.get(bench.name, 150))
    while True:
        live = [each for each in bench.settings.values() if each.applies(setup.values)]
        changes = {each.name: any_value(each, dice) for each in dice.sample(live, dice.randint(1, 3))}
        if dice.random() < 0.25:
            changes[bench.contrast] = any_value(bench.settings[bench.contrast], dice)
        if dice.random() < 0.1:
            changes = {"events": [each.name for each in bench.events if dice.random() < 0.4]}
        if dice.random() < 0.05:
            changes |= {"seed": dice.randrange(2**32)}
        with suppress(lab.InputError):  # settings that contradict each other
            if (changed := setup.change(changes)).effective != setup.effective:
                yield (setup := changed)


def means(rows, metric):
    """Over all tasks for cost, and over the tasks at p95 for latency."""
    if metric == "cost_per_1000_tasks":
        picked, scale = slice(None), 1000
    else:
        times = rows["latency_s"]
        picked, scale = times == sorted(times)[math.ceil(0.95 * len(times)) - 1], 1
    return {name: scale * column[picked].mean() for name, column in rows.items() if name != "cause"}


def reckon(first, second, metric):
    parts = Counter()
    if metric == "success":
        for rows, sign in (first, 1), (second, -1):
            for cause, count in Counter(rows["cause"][~rows["success"]]).items():
                parts[cause] += sign * count / len(rows["cause"])
        return parts
    if metric == "clustering":
        for name in "ring", "new":
            old, new = (
                each[f"clustering_{name}_millionths"].sum() / each["agents"].sum() for each in (first, second)
            )
            parts[name] = (new - old) / 1e6
        return parts
    old, new = means(first, metric), means(second, metric)
    pattern = r"(cost_\w+)_dollars" if metric == "cost_per_1000_tasks" else r"(latency_\w+)_s"
    for found in filter(None, (re.fullmatch(pattern, name) for name in new)):
        column, stem = found[0], found[1]
        lines = [each for each in COUNTED[metric] if each[0] in new and stem.startswith(each[2])]
        if not lines:
            parts[stem.partition("_")[2]] += new[column] - old[column]
            continue
        count, factor, _ = lines[0]
        rates = [each[column] / each[count] for each in (old, new) if each[count]]
        of_count = (new[count] - old[count]) * np.mean(rates or 0)
        parts[factor] += of_count
        of_rate, listed = new[column] - old[column] - of_count, column.replace("_cache", "")
        if listed != column:  # the cache answers for a change in its share, and the price for the rest
            own = 0
            if old[listed] and new[listed]:
                price = np.mean([each[listed] / each[count] for each in (old, new)])
                own = (
                    (new[column] / new[listed] - old[column] / old[listed])
                    * price
                    * (old[count] + new[count])
                    / 2
                )
            parts["prices"] += of_rate - own
            of_rate = own
        parts[RATES[metric](stem.rpartition("_")[2])] += of_rate
    return parts


def check_sentence(comparison, metric, expected):
    """Return how it gives its reason."""
    change = comparison.differences[metric.name].value
    found = re.search(
        rf"(?:^|\. ){metric.short_name} (rose|fell) \$?[\d,.]*\d(?: s| pts)?{REASON}",
        comparison.explanation,
        re.IGNORECASE,
    )
    assert found, comparison.explanation
    verb, manner, words, sign, figure = found.groups()
    assert (verb, sign) == (("rose", "+") if change > 0 else ("fell", "−"))
    largest, *rest = sorted((amount * np.sign(change) for amount in expected.values()), reverse=True)
    named = next(part.name for part in comparison.parts[metric.name] if part.words == words)
    assert abs(expected[named]) == pytest.approx(largest)
    last_digit = 10.0 ** -len(figure.partition(".")[2])
    assert float(figure.replace(",", "")) == pytest.approx(
        largest * metric.unit.factor, abs=0.51 * last_digit
    )
    lead = min(largest / abs(change) / 0.5, largest / max(rest[0] if rest else 0, 1e-30) / 1.2)
    assert lead >= 1 - 1e-9 if manner == "mainly from" else lead <= 1 + 1e-9
    return manner


@pytest.mark.slow
@pytest.mark.parametrize("name", benches.names())
def test_parts_add_up_and_the_sentence_names_the_largest(name):
    bench, manners = benches.load(name), Counter()
    setups = walk(bench, random.Random(name))
    second = lab.Run.of_itemised(next(setups))
    new = second.columns
    for _ in range(CHANGES):
        first, old, second = second, new, lab.Run.of_itemised(next(setups))
        new, comparison = second.columns, Comparison(first, second)
        assert {"success", *COUNTED} <= set(comparison.parts)
        for key, parts in comparison.parts.items():
            metric, change, expected = bench.metric(key), comparison.differences[key], reckon(old, new, key)
            close = 1e-8 * max(first.metrics[key].value, second.metrics[key].value, 1e-3)
            amounts = dict.fromkeys(expected, 0) | {part.name: part.amount for part in parts}
            assert amounts == pytest.approx(dict(expected), abs=close)
            assert sum(amounts.values()) == pytest.approx(change.value, abs=close)
            if comparison.explanation.startswith("No task can finish"):
                assert not new["success"].any()
            elif comparison.explanation.endswith("let no task finish."):
                assert not old["success"].any()
            elif change.value and change.excludes_zero and metric in bench.deciding_metrics:
                manners[check_sentence(comparison, metric, expected)] += 1
        same = old.keys() == new.keys() and all((old[key] == new[key]).all() for key in old)
        if comparison.explanation.startswith("Nothing moved"):
            assert not any(change.value for change in comparison.differences.values())
        else:
            assert not same
    assert manners["mainly from"] > 30
