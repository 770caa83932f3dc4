"""What a replay says agrees with its moments, and with the run."""

import itertools
import json
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lab
from lab import benches
from lab.analysis import breakdowns
from lab.benches.architectures import picture
from lab.core.measures.units import SECONDS
from lab.ui.conversation import Conversation
from tests.benches.odd_designs import ODD, SAMPLES, any_setup, design
from tests.strategies import setups

PARALLEL = "#v=1&architecture=supervisor&parallel=true&tools=320&breadth=3"
# So that failures are common, and several befall one task.
TROUBLE = {
    "architectures": {"summary_loss": 0.4, "best_accuracy": 0.7, "overlap": True},
    "team": {"request_rate": 9, "prose_error": 0.4, "classifier_accuracy": 0.6},
}


def screen(link):
    request = {"number": 1, "stored": "", "address": "", "actions": [{"do": "open", "fragment": link}]}
    return json.loads(Conversation().answer(json.dumps(request)))["html"]


@pytest.mark.slow
@pytest.mark.parametrize("name", benches.names())
@given(data=st.data())
def test_a_verdict_gives_the_first_failure_and_the_rows_ending(name, data):
    run = lab.Run(data.draw(setups(benches.load(name), tasks=8)).change(TROUBLE.get(name, {})))
    rows = run.columns
    for index in np.flatnonzero(~rows["success"]):
        replay, answered = run.trace(index + 1), rows["answered"][index]
        first = min(moment.end_s for moment in replay.moments if moment.causes)
        assert re.match(rf"(Fails \w+|Goes wrong) at {SECONDS.show(first)}\.", replay.verdict)
        assert replay.verdict.startswith("Fails silently") == ("silently" in replay.ending) == answered
        assert answered or f"at {SECONDS.show(rows['latency_s'].item(index))}." in replay.verdict
    silent = sum(part.amount for part in breakdowns.failures(run) if not part.stopped)
    assert silent == (~rows["success"] & (rows["answered"] == 1)).sum()


def test_parallel_failures_are_told_in_the_order_that_they_happen():
    run = lab.run(link=PARALLEL)
    assert " at 4.5 s. " in run.trace(72).verdict[:30]
    assert run.trace(31).verdict.endswith(
        "a visible failure follows at 4.5 s. Other branches run on, and it ends with no answer at 13.4 s."
    )


def test_a_branch_that_starts_wrong_fails_in_its_own_first_call():
    run = lab.run(link=PARALLEL, reading_call=False, summary_loss=1, supervisor_accuracy=1, tasks=5)
    for task in range(1, 6):
        plan, *moments = run.trace(task).moments
        lost = [
            each for each in (plan, *moments) if any(cause.name == "lost_detail" for cause in each.causes)
        ]
        assert [each.branch for each in lost] == [0, 1, 2]
        assert max(each.start_s for each in lost) == plan.end_s


def test_the_page_ends_an_animation_on_the_failure_and_counts_stopped_tasks_as_visible():
    html, rows = screen(f"{PARALLEL}&task=31"), lab.run(link=PARALLEL).columns
    captions = html.partition('class="captions"')[2].partition("</ol>")[0]
    assert "The task fails visibly: “fatal tool choice” at 4.5 s." in captions.rpartition("<li")[2]
    assert f" {(~rows['success'] & (rows['answered'] == 1)).sum()} of them fail silently." in html
    assert "Lost detail, then stopped" in html


def told(task=1, **settings):
    return [each.words for each in lab.run(preset="original", tasks=task, **settings).trace(task).moments]


@pytest.mark.slow
@pytest.mark.parametrize("kind", SAMPLES)
def test_any_replay_adds_up_and_names_the_agents_that_are_drawn(kind):
    for seed in range(48 if kind == "random" else 6):
        run = lab.Run(any_setup(seed, SAMPLES[kind]))
        places, names = picture.draw(run, 1).diagram.places, {}
        for index in range(4):
            replay = run.trace(index + 1)
            assert replay.totals == pytest.approx({name: run.columns[name][index] for name in replay.totals})
            for moment in replay.moments:
                assert {*moment.route} <= {*places}, (seed, moment)
                assert moment.agent in moment.words, (seed, moment)
                sentences = moment.words.partition(moment.agent)[2].lower()
                assert not re.search(rf"(to|picks) {re.escape(moment.agent.lower())}\.", sentences), seed
                if moment.action == "tool":
                    assert names.setdefault(moment.route[0], moment.agent) == moment.agent, (seed, moment)
                    assert moment.route[0].split("-")[1] == moment.route[1].split("-")[1], (seed, moment)
        assert len({*names.values()}) == len(names), seed


@pytest.mark.parametrize("architecture", ["supervisor", "swarm", "hierarchy", "openai-handoffs"])
def test_an_agent_named_for_a_domain_works_at_that_domains_label(architecture):
    run = lab.run(architecture=architecture, events=["overlap"], breadth=3, tasks=20)
    diagram = picture.draw(run, 1).diagram
    for moment in (each for task in range(1, 21) for each in run.trace(task).moments):
        if moment.action == "tool":
            tools = diagram.places[moment.route[1]]
            label = min(diagram.layout.labels, key=lambda each: math.dist(each.at, tools))
            assert moment.agent.split()[1] == label.text


def test_a_wrong_peer_hands_the_next_subtask_on():
    run = lab.run(preset="original", architecture="swarm", events=["overlap"], tasks=150)
    replays = [run.trace(index + 1) for index in np.flatnonzero(run.columns["cause"] == "wrong_peer")]
    assert replays
    for replay in replays:
        assert not any("keeps the task" in each.words for each in replay.moments)
        for moment, following in itertools.pairwise(replay.moments):
            if picked := re.search(r"picks the (\w+ peer)\. The wrong agent takes on", moment.words):
                assert following.agent == f"The {picked[1]}"


def test_a_wrong_agent_may_be_of_another_pool():
    run = lab.run(
        preset="original", architecture=ODD["desks"], events=["overlap"], wrong_peer_attempts=0, tasks=60
    )
    words = " ".join(each.words for task in range(1, 61) for each in run.trace(task).moments)
    refusals = re.findall(r"The (\w+)[\w ]+ reads [^.]+ the (\w+) subtask is not its job", words)
    owners = {"Billing": "billing", "Orders": "orders", "Travel": "orders"}
    assert refusals
    assert all(agent != owners.get(domain, "general") for agent, domain in refusals)
    assert "The triage agent tries again" in words


@pytest.mark.parametrize(("fatal", "ending"), [(0, "it has to try again."), (1, "cannot be undone.")])
def test_a_wrong_tool_says_what_comes_of_it(fatal, ending):
    words = [each for task in range(1, 9) for each in told(task, best_accuracy=0.7, fatal_share=fatal)]
    wrong = [each for each in words if "wrong tool" in each]
    assert wrong
    assert all(each.endswith(ending) for each in wrong)


def test_a_link_that_takes_no_call_is_told_once():
    silent = design({"gate": "none", "worker": "all"}, ("gate", "worker", "call", "code", "request"))
    words = told(architecture=silent, breadth=1, fatal_share=0)
    assert re.match(r"Code passes the \w+ subtask to the worker\. The worker picks", words[0])
    assert "Code" not in " ".join(words[1:])


def test_a_rejected_answer_starts_the_task_again():
    words = told(verifier=True, verifier_retries=1, false_rejection=1, false_pass=0, fatal_share=0)
    again = [index for index, each in enumerate(words) if each.startswith("The task starts again.")]
    assert [words[index - 1] for index in again] == [
        "The verifier checks the answer. It turns it down, though it was right."
    ]
