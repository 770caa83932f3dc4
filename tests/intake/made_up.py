"""The same made-up calls, written in each format."""

import json
from datetime import UTC, datetime

from lab.core.jobs import finish
from lab.formats.files import File
from lab.intake.runs import Runs

START = 1_750_000_000


def full_width(text):
    return text.translate({ord("0") + digit: 0xFF10 + digit for digit in range(10)})


def read(*documents):
    """Each is a file: text, or a value to write as JSON."""
    runs = Runs()
    for each in documents:
        finish(runs.add(File("mine", each if isinstance(each, str) else json.dumps(each))))
    finish(runs.finish(["mine"]))
    return runs


def span(name, parent, start, end, attributes, trace="t"):
    times = {"start_time": START + start, "end_time": START + end}
    return {
        "name": name,
        "trace_id": trace,
        "span_id": name,
        "parent_id": parent,
        "attributes": attributes,
    } | times


def call(name, parent, start, end, more=(), trace="t"):
    return span(name, parent, start, end, genai((100, 10, 0)) | dict(more), trace)


def tool(name, parent, start, end):
    return span(name, parent, start, end, genai(None) | {"gen_ai.tool.name": name})


def agent(name, parent, start, end):
    return span(
        name, parent, start, end, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}
    )


def steps(tasks):
    """Given each task's calls as (input, output, cached, tools): each span's trace, id, times and usage."""
    for trace, calls in enumerate(tasks, 1):
        for index, (read, written, cached, tools) in enumerate(calls):
            yield f"{trace:032x}", f"m{index}", START + 10 * index, 2, (read, written, cached)
            for tool in range(tools):
                yield f"{trace:032x}", f"t{index}-{tool}", START + 10 * index + 3, 1, None


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def genai(usage):
    if not usage:
        return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "look"}
    keys = "input_tokens", "output_tokens", "cache_read.input_tokens"
    return {"gen_ai.operation.name": "chat"} | {
        f"gen_ai.usage.{key}": n for key, n in zip(keys, usage, strict=True)
    }


def openinference(usage):
    if not usage:
        return {"openinference.span.kind": "TOOL", "tool.name": "look"}
    keys = "prompt", "completion", "prompt_details.cache_read"
    return {"openinference.span.kind": "LLM"} | {
        f"llm.token_count.{key}": n for key, n in zip(keys, usage, strict=True)
    }


def otlp(tasks, copies=1):
    """Each further copy of a span is another instrumentation's, inside the last."""
    spans = [
        {
            "traceId": trace,
            "spanId": f"{span}/{copy}",
            "parentSpanId": f"{span}/{copy - 1}",
            "name": f"layer {copy}",
            "startTimeUnixNano": str(start * 10**9 + copy),
            "endTimeUnixNano": str((start + seconds) * 10**9),
            "attributes": [
                {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
                for key, value in genai(usage).items()
            ],
        }
        for trace, span, start, seconds, usage in steps(tasks)
        for copy in range(copies)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def jaeger(tasks):
    spans = [
        {
            "traceID": trace,
            "spanID": span,
            "operationName": "step",
            "startTime": start * 10**6,
            "duration": seconds * 10**6,
            "tags": [{"key": key, "value": value} for key, value in openinference(usage).items()],
        }
        for trace, span, start, seconds, usage in steps(tasks)
    ]
    return {"data": [{"spans": spans}]}


def flat(tasks):
    return [
        {
            "name": "step",
            "context": {"trace_id": f"0x{trace}", "span_id": span},
            "parent_id": None,
            "start_time": iso(start),
            "end_time": iso(start + seconds),
            "attributes": openinference(usage),
        }
        for trace, span, start, seconds, usage in steps(tasks)
    ]


def langfuse(tasks):
    observations = [
        {
            "id": span,
            "traceId": trace,
            "type": "GENERATION" if usage else "TOOL",
            "name": "look",
            "startTime": iso(start),
            "endTime": iso(start + seconds),
            "usageDetails": usage
            and {"input": usage[0] - usage[2], "output": usage[1], "input_cached_tokens": usage[2]},
        }
        for trace, span, start, seconds, usage in steps(tasks)
    ]
    return {"data": observations}


def tau2(tasks):
    def messages(calls):
        yield {"role": "assistant", "content": "Hello", "usage": None}
        for read, written, cached, tools in calls:
            yield {"role": "user", "usage": {"prompt_tokens": 999, "completion_tokens": 99}}
            usage = {
                "prompt_tokens": read,
                "completion_tokens": written,
                "prompt_tokens_details": {"cached_tokens": cached},
            }
            yield {"role": "assistant", "usage": usage, "tool_calls": [{"name": "look"}] * tools}

    return {
        "simulations": [
            {"task_id": index, "reward_info": None, "messages": list(messages(calls))}
            for index, calls in enumerate(tasks)
        ]
    }


def sheet(tasks, separator=","):
    rows = [["task_id", "model_calls", "input_tokens", "output_tokens", "cached_tokens", "tool_calls"]]
    rows += [[index, len(calls), *map(sum, zip(*calls, strict=True))] for index, calls in enumerate(tasks)]
    return "\n".join(separator.join(map(str, row)) for row in rows)
