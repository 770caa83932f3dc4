"""One small run in each format: two calls, with one tool between them."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

from lab.core.jobs import finish
from lab.intake.runs import reading
from tests.intake import made_up
from tests.intake.made_up import START, iso, read

CALLS = (400, 30, 0, 1), (500, 20, 300, 0)
KEYS = "model_calls", "input_tokens", "output_tokens", "cached_tokens", "tool_calls"
RIGHT = 2, 900, 50, 300, 1


def at(seconds):
    return iso(START + seconds)


def figures(runs):
    return tuple(map(runs.observed.get, KEYS))


def lines(records):
    return "\n".join(map(json.dumps, records))


def table(rows):
    names = dict.fromkeys(key for row in rows for key in row)
    writer = csv.DictWriter(text := io.StringIO(), names)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def openai(place):
    tokens, written, cached, _ = CALLS[place]
    details = {"cached_tokens": cached}
    return {"prompt_tokens": tokens, "completion_tokens": written, "prompt_tokens_details": details}


def anthropic(place):
    tokens, written, cached, _ = CALLS[place]
    return {"input_tokens": tokens - cached, "output_tokens": written, "cache_read_input_tokens": cached}


def claude(prefix="", name="look", start=0, **extra):
    def line(kind, second, message):
        head = {"type": kind, "sessionId": "s", "uuid": f"{prefix}{second}", "timestamp": at(start + second)}
        return head | {"message": message} | extra

    use = {"type": "tool_use", "id": f"{prefix}u", "name": name, "input": {"prompt": "sub go"}}
    reply = {"id": f"{prefix}a", "usage": anthropic(0)}
    return [
        line("user", 0, {"content": "sub go" if prefix else "go"}),
        line("assistant", 1, reply | {"content": [], "usage": anthropic(0) | {"output_tokens": 1}}),
        line("assistant", 2, reply | {"content": [use]}),
        line("user", 3 if prefix else 9, {"content": [{"type": "tool_result", "tool_use_id": use["id"]}]}),
        line("assistant", 4 if prefix else 10, {"id": f"{prefix}b", "usage": anthropic(1), "content": []}),
    ]


def codex(thread="main", name="look", start=0, records=("token_count",), total=0, **head):
    found = [("session_meta", {"id": thread} | head)]
    found.append(("event_msg", {"type": "task_started", "turn_id": thread}))
    for place, (tokens, written, cached, tools) in enumerate(CALLS):
        item = {"type": "function_call", "name": name, "call_id": f"{thread} use"}
        found.append(("response_item", item if tools else {"type": "message", "role": "assistant"}))
        usage = {"input_tokens": tokens, "output_tokens": written, "cached_input_tokens": cached}
        info = {"last_token_usage": usage, "total_token_usage": {"input_tokens": (total := total + tokens)}}
        if "token_usage_record" in records:
            found.append(("token_usage_record", {"response_id": f"{thread}{place}", "usage": usage}))
        if "token_count" in records:
            found += [("event_msg", {"type": "token_count", "info": info})] * 2
    return [
        {"type": kind, "timestamp": at(start + second), "payload": payload}
        for second, (kind, payload) in enumerate(found)
    ]


def timed(*keys):
    return [dict(zip(keys, (f"s{n}", at(n), at(n + 1)), strict=True)) for n in range(3)]


def langsmith():
    first, between, last = (each | {"trace_id": "t"} for each in timed("id", "start_time", "end_time"))
    return [
        first | {"id": "t", "run_type": "chain", "prompt_tokens": 900, "completion_tokens": 50},
        first | {"run_type": "llm", "outputs": {"llm_output": {"token_usage": openai(0)}}},
        between | {"run_type": "tool", "name": "look"},
        last | {"run_type": "llm", "outputs": {"usage": openai(1)}},
    ]


def openai_agents():
    data = [{"type": "generation", "usage": openai(place)} for place in (0, 1)]
    data.insert(1, {"type": "function", "name": "look"})
    spans = timed("id", "started_at", "ended_at")
    return [each | {"trace_id": "t", "span_data": own} for each, own in zip(spans, data, strict=True)]


def mlflow():
    data = [{"mlflow.spanType": "CHAT_MODEL", "mlflow.chat.tokenUsage": openai(place)} for place in (0, 1)]
    data.insert(1, {"mlflow.spanType": "TOOL"})
    spans = [
        each | {"trace_id": "t", "name": "look", "attributes": {key: json.dumps(own[key]) for key in own}}
        for each, own in zip(timed("span_id", "start_time", "end_time"), data, strict=True)
    ]
    return {"info": {"trace_id": "t"}, "data": {"spans": spans}}


def atif(session="s", **result):
    asking = {"tool_calls": [{"tool_call_id": "u", "function_name": "look"}]}
    asking["observation"] = {"results": [{"source_call_id": "u"} | result]}
    steps = [{"source": "user", "message": "go"}, {"source": "agent", "metrics": openai(0)} | asking]
    steps.append({"source": "agent", "metrics": openai(1)})
    return {"schema_version": "ATIF-v1.6", "session_id": session, "agent": {"name": session}, "steps": steps}


def inspect():
    def model(place):
        output = {"usage": openai(place)}
        return {"event": "model", "model": "m", "input": [], "input_refs": [[0, 1]], "output": output}

    events = [
        model(0),
        {"event": "span_begin", "id": "own", "type": "tool", "name": "look"},
        {"event": "tool", "function": "look"},
        {"event": "span_end", "id": "own"},
        model(1),
        {"event": "span_begin", "id": "scoring", "type": "scorers"},
        model(0),
    ]
    pool = {"messages": [{"role": "system", "content": "attachment://long"}]}
    sample = {"id": 1, "epoch": 1, "events": events, "events_data": pool, "attachments": {"long": "x" * 400}}
    return {"eval": {"task": "bake"}, "samples": [sample | {"scores": {"match": {"value": "C"}}}]}


def phoenix():
    return [
        {"name": each["name"], "start_time": each["start_time"], "end_time": each["end_time"]}
        | {f"{part}.{key}": each[part][key] for part in ("context", "attributes") for key in each[part]}
        for each in made_up.flat([CALLS])
    ]


def columns(rows):
    return {key: {str(at): row.get(key) for at, row in enumerate(rows)} for each in rows for key in each}


GO = {"role": "user", "content": "go"}
CHAT = [
    GO,
    {"role": "assistant", "tool_calls": [{"function": {"name": "look"}}], "usage": openai(0)},
    {"role": "tool", "content": "seen"},
    {"role": "assistant", "content": "done", "usage": openai(1)},
]
FORMATS = {
    "Claude Code": lines(claude()),
    "Codex": lines(codex()),
    "Codex with records of usage": lines(codex(records=["token_usage_record"])),
    "Codex with both": lines(codex(records=["token_usage_record", "token_count"])),
    "LangSmith": lines(langsmith()),
    "OpenAI Agents": openai_agents(),
    "MLflow": mlflow(),
    "MLflow CSV": table([{"trace_id": "t", "trace": json.dumps(mlflow()), "spans": "[]"}]),
    "ATIF": atif(),
    "Inspect": inspect(),
    "Phoenix lines": lines(phoenix()),
    "Phoenix columns": columns(phoenix()),
    "Phoenix CSV": table(phoenix()),
    "Langfuse CSV": table(
        [
            each | {"usageDetails": json.dumps(each["usageDetails"])}
            for each in made_up.langfuse([CALLS])["data"]
        ]
    ),
    "Phoenix CSV in capitals, with totals": table(
        [
            {key.upper(): value for key, value in each.items()}
            for each in (*phoenix(), {"name": "Total", "attributes.llm.token_count.prompt": 900})
        ]
    ),
    "Langfuse with a new type": lines(made_up.langfuse([CALLS])["data"]).replace("GENERATION", "REPLY"),
    "OpenAI messages": {"messages": CHAT},
    "a message on each line": lines(CHAT),
    "logged requests": lines(
        {"request": {"messages": CHAT[:n]}, "response": {"choices": [{"message": CHAT[n]}], "usage": used}}
        for n, used in ((1, openai(0)), (3, openai(1)))
    ),
    "Anthropic messages": [
        GO,
        {"role": "assistant", "content": [{"type": "tool_use", "name": "look"}], "usage": anthropic(0)},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "u"}]},
        {"role": "assistant", "content": "done", "usage": anthropic(1)},
    ],
    "Pydantic AI messages": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "go"}]},
        {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "look"}], "usage": openai(0)},
        {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_call_id": "u"}]},
        {"kind": "response", "parts": [], "usage": openai(1)},
    ],
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_run(name):
    runs = read(FORMATS[name])
    (attempt,) = runs.attempts
    assert figures(runs) == RIGHT
    assert ([each.tools for each in attempt.calls], attempt.totals["user_turns"]) == ([["look"], []], 0)


@pytest.mark.parametrize(("cell", "success"), [("1", True), ("1.0", True), ("0.0", False), ("0.5", False)])
@pytest.mark.parametrize("typed", [str, made_up.full_width])
def test_a_phoenix_csv_has_its_numbers_as_text_in_any_digits(cell, success, typed):
    rows = [each | {"attributes.task.success": cell} for each in phoenix()]
    runs = read(table([{key: typed(str(value)) for key, value in each.items()} for each in rows]))
    (attempt,) = runs.attempts
    assert (figures(runs), attempt.success, attempt.totals["latency_s"]) == (RIGHT, success, 12)


def test_items_of_the_responses_api_are_joined_into_replies():
    use, result = {"type": "function_call", "call_id": "u", "name": "look"}, {"type": "function_call_output"}
    items = [GO, {"type": "reasoning"}, use, use, *[result | {"call_id": "u"}] * 2, {"role": "assistant"}]
    for form in (items, {"input": items}):
        assert figures(read(form)) == (2, None, None, None, 2)


def test_inspect_gives_the_outcome_and_the_prompt_that_it_stores_apart():
    (attempt,) = read(inspect()).attempts
    assert (attempt.success, attempt.calls[0].prompt_tokens) == (True, 100)


SPAWNING = codex(name="spawn_agent")
STARTED = {"type": "SubAgentActivity", "kind": "started", "id": "main use", "agent_thread_id": "sub"}
SPAWNING.insert(
    3, SPAWNING[2] | {"type": "event_msg", "payload": {"type": "item_completed", "item": STARTED}}
)
SUBAGENT = codex("sub", start=2.1, total=400, parent_thread_id="main")
TEAMS = {
    "Claude Code": (claude(name="Agent"), claude("sub", start=3, isSidechain=True, agentId="sub")),
    "Codex": (SPAWNING, SUBAGENT),
    "Codex with copied history": (SPAWNING, [SUBAGENT[0], *SPAWNING[:3], *SPAWNING[4:6], *SUBAGENT[1:]]),
    "ATIF": ([atif(subagent_trajectory_ref=[{"session_id": "sub"}])], [atif("sub")]),
}


@pytest.mark.parametrize("name", TEAMS)
def test_a_subagents_file_joins_its_session_and_is_missed_without_it(name):
    main, inner = map(lines, TEAMS[name])
    for given in ((main, inner), (inner, main), (f"{main}\n{inner}",)):
        runs = read(*given)
        (attempt,) = runs.attempts
        assert (figures(runs), runs.notes) == ((4, 1800, 100, 600, 1), [])
        assert (attempt.totals["delegations"], attempt.totals["user_turns"]) == (1, 0)
    assert "1 subagent run" in read(main).notes[0]


PUBLIC = {  # model calls, input, output, work tools, handoffs and delegations
    "codex": (9, 116_990, 1201, 1, 0, 2),
    "inspect/popularity.json": (3, 192, 6, 0, 0, 0),
    "langsmith/reasoning.json": (1, 43, 2497, 0, 0, 0),
    "team-spans/openai_agents_openinference_adot_spans.json": (3, 692, 107, 1, 1, 0),
    "team-spans/openai_agents_openinference_live_spans.json": (5, 1228, 194, 3, 0, 1),
    "team-spans/claude_live_spans.json": (0, 132, 850, 3, 0, 3),
}


@pytest.mark.skipif("SWARM_LAB_SAMPLES" not in os.environ, reason="SWARM_LAB_SAMPLES names no folder")
@pytest.mark.parametrize("name", PUBLIC)
def test_public_samples_give_their_right_values(name):
    attempts = finish(reading([Path(os.environ["SWARM_LAB_SAMPLES"], name)])).attempts
    keys = *KEYS[:3], "tool_calls", "handoffs", "delegations"
    assert tuple(sum(each.totals.get(key, 0) for each in attempts) for key in keys) == PUBLIC[name]
