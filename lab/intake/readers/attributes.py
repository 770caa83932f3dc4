"""A span's attributes, in the terms of OpenTelemetry GenAI, OpenInference, OpenLLMetry and the AI SDK."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from lab.intake import usage
from lab.intake.readers import langgraph, messages
from lab.intake.readers.messages import parsed, table, word
from lab.intake.spans import AGENT, HANDOFF_MARK, MODEL, OTHER, TOOL, About, Span

KINDS = {
    MODEL: "chat text_completion completion generate_content call_llm llm generation chat_model "
    "ai.generatetext.dogenerate ai.streamtext.dostream ai.generateobject.dogenerate "
    "ai.streamobject.dostream llm_request",
    TOOL: "execute_tool tool ai.toolcall",
    AGENT: "invoke_agent agent",
    HANDOFF_MARK: "agent_handoff handoff",
    OTHER: "create_agent embeddings embedding rerank reranker retrieval retriever chain guardrail evaluator "
    "prompt parser workflow invoke_workflow task agent_step ai.generatetext ai.streamtext ai.generateobject "
    "ai.streamobject ai.embed ai.embedmany ai.embed.doembed ai.embedmany.doembed",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}
# Where a span gives several, the first that is known holds.
KIND_KEYS = (
    *("openinference.span.kind", "ai.operationId", "gen_ai.operation.name", "llm.request.type"),
    *("traceloop.span.kind", "langfuse.observation.type", "langsmith.span.kind", "span.type"),
)
KEYS = {
    "tool": "gen_ai.tool.name tool.name ai.toolCall.name tool_name",
    "entity": "traceloop.entity.name",
    "tool id": "gen_ai.tool.call.id tool.id ai.toolCall.id",
    "arguments": "gen_ai.tool.call.arguments tool.parameters",
    "agent": "gen_ai.agent.name agent.name agent_name",
    "model": "gen_ai.response.model llm.model_name ai.response.model llm.response.model_name",
    "model asked": "gen_ai.request.model ai.model.id langfuse.observation.model.name llm.request.model_name",
    "response": "gen_ai.response.id ai.response.id",
    "conversation": "gen_ai.conversation.id",
    "session": "session.id langfuse.session.id ai.telemetry.metadata.sessionId "
    "traceloop.association.properties.session_id",
    "task": "task.id langfuse.experiment.item.id",
    "success": "task.success",
    "metadata": "metadata",
    "error": "error.type error",
    "system": "gen_ai.system_instructions",
    "request": "gen_ai.input.messages ai.prompt.messages langfuse.observation.input "
    "gcp.vertex.agent.llm_request",
    "reply": "gen_ai.output.messages ai.response.toolCalls langfuse.observation.output "
    "gcp.vertex.agent.llm_response",
    "tools": "gen_ai.tool.definitions ai.prompt.tools gen_ai.request.available_tools",
    "usage": "langfuse.observation.usage_details",
    "bare input": "input_tokens",
    "bare output": "output_tokens",
    "bare cached": "cache_read_tokens",
    "bare written": "cache_creation_tokens",
    "cost": "llm.cost.total gen_ai.cost.total_cost gen_ai.cost.total_tokens operation.cost",
    "input cost": "llm.cost.prompt",
    "output cost": "llm.cost.completion",
    "sdk provider": "ai.model.provider",
    "sdk metadata": "ai.response.providerMetadata",
    "sdk details": "ai.usage.inputTokenDetails.noCacheTokens",
}
FIELD_OF = {key: name for name, keys in KEYS.items() for key in keys.split()} | {
    key: key for key in KIND_KEYS
}
USAGE = re.compile(r"(?:gen_ai\.usage|llm\.token_count|llm\.usage|ai\.usage)\.(.+)")
AGENT_SPAN = re.compile(r"^invoke_agent (.+)|^agent_run \[(.+)]$")
REPLY = r"(?:llm\.output_messages|gen_ai\.completion)"
TEXT = r"(?:content|contents\.\d+\.message_content\.text)"
# Lists, which are written as one attribute for each field of each entry.
LISTS = {
    "asked": rf"{REPLY}\..*tool_calls\.(\d+)\.(?:tool_call\.function\.)?name",
    "said": rf"{REPLY}\.(\d+)\.(?:message\.)?{TEXT}",
    "roles": r"(?:llm\.input_messages|gen_ai\.prompt)\.(\d)\.(?:message\.)?role",
    "texts": rf"(?:llm\.input_messages|gen_ai\.prompt)\.(\d)\.(?:message\.)?{TEXT}",
    "schemas": r"llm\.tools\.(\d+)\.tool\.json_schema",
    "name": r"llm\.request\.functions\.(\d+)\.name",
    "description": r"llm\.request\.functions\.(\d+)\.description",
    "parameters": r"llm\.request\.functions\.(\d+)\.(?:parameters|input_schema)",
}
Found = dict[str, Any]


@lru_cache(maxsize=16384)
def field_of(key: str) -> tuple[str, int | None] | None:
    """What an attribute holds, and its place if that is a list."""
    if key in FIELD_OF:
        return FIELD_OF[key], None
    if counted := USAGE.fullmatch(key):
        return (part, None) if (part := usage.part_of(counted[1])) else None
    for name, pattern in LISTS.items():
        if entry := re.fullmatch(pattern, key):
            return name, int(entry[1])
    return None


def keep(found: Found, field: tuple[str, int | None], value: Any) -> None:
    name, place = field
    if place is not None:
        found.setdefault(name, []).append((place, value))
    elif not found.get(name):
        found[name] = value


def gather(attributes: Iterable[tuple[Any, Any]], found: Found, prefix: str = "") -> Found:
    """The attributes that matter, whether they are flat or nested."""
    for key, value in attributes:
        if value is None:
            continue
        if field := field_of(path := f"{prefix}{key}"):
            keep(found, field, value)
        elif isinstance(value, dict):
            gather(value.items(), found, f"{path}.")
        elif isinstance(value, list) and path.startswith("llm."):
            gather(enumerate(value), found, f"{path}.")
    return found


def _listed(found: Found, name: str) -> list[Any]:
    return [value for _, value in sorted(found.get(name, ()), key=lambda entry: entry[0])]


def _usage(found: Found, model: str) -> usage.Usage | None:
    if "usage" in found:
        found = usage.parts_of(table(found["usage"])) | found
    if "input" not in found:
        if found.get("span.type") != "llm_request":
            return None
        bare = {name.removeprefix("bare "): value for name, value in found.items()}
        return usage.settle(bare, apart=True, model=model)  # Claude Code's own telemetry
    # Before version 6, the AI SDK passed on Anthropic's and Bedrock's input, which leaves the cache out.
    provider = str(found.get("sdk provider", ""))
    apart = ("anthropic" in provider or "bedrock" in provider) and "sdk details" not in found
    if apart and "written" not in found:
        for own in map(table, table(found.get("sdk metadata")).values()):
            found["written"] = usage.parts_of(own | table(own.get("usage"))).get("written")
    return usage.settle(found, apart=apart, model=model)


def _describe_call(span: Span, found: Found) -> None:
    span.response = str(found.get("response") or "")
    if "schemas" in found or "tools" in found:
        span.offered = messages.definitions(_listed(found, "schemas") or found.get("tools"))
    elif "name" in found:
        descriptions, schemas = dict(found.get("description", ())), dict(found.get("parameters", ()))
        span.offered = messages.definitions(
            [
                {"name": name, "description": descriptions.get(at), "parameters": table(schemas.get(at))}
                for at, name in found["name"]
            ]
        )
    if "roles" in found:
        roles = dict(found["roles"])
        listed = {place: {"role": roles[place], "content": []} for place in sorted(roles)}
        for place, words in found.get("texts", ()):
            if place in listed:
                listed[place]["content"].append(words)
        messages.read_request(span, list(listed.values()))
    if "system" in found:
        messages.read_request(span, {"system": parsed(found["system"])})
    if "request" in found:
        messages.read_request(span, parsed(found["request"]))
    if "asked" in found:
        span.asked = tuple(map(word, _listed(found, "asked")))
    if "reply" in found or "said" in found:
        messages.read_reply(span, parsed(found.get("reply")) or _listed(found, "said"))


def _kind(span: Span, found: Found) -> str:
    for key in KIND_KEYS:
        if key in found and (kind := KIND_OF.get(str(found[key]).lower())) is not None:
            # OpenInference marks a LangChain tool as an agent if its name has that word in it.
            return TOOL if kind == AGENT and "tool" in found else kind
    if span.usage:
        return AGENT if span.recorder == "agent run" else MODEL
    return TOOL if "tool" in found else AGENT if span.recorder == "agent run" else OTHER


def describe(span: Span, name: Any, found: Found) -> Span:
    span.recorder = word(name)
    if not found:
        return span
    if "model" in found or "model asked" in found:
        span.model = word(found.get("model") or found.get("model asked"))
    if "agent" in found:
        span.agent = word(found["agent"])
    if "conversation" in found or "session" in found:
        span.conversation = word(found.get("conversation") or found.get("session"))
    if "error" in found:
        span.failed = span.failed or found["error"] not in (False, "false", "")
    span.usage = _usage(found, span.model)
    span.kind = _kind(span, found)
    if span.kind == MODEL:
        _describe_call(span, found)
    elif span.kind == TOOL and "tool" not in found and span.recorder.startswith("handoff"):
        span.kind = HANDOFF_MARK
    elif span.kind == TOOL:
        span.name = word(
            found.get("tool") or found.get("entity") or span.recorder.removeprefix("execute_tool ")
        )
        span.response = str(found.get("tool id") or "")
        span.target = messages.subagent(span.name, found.get("arguments"))
    elif span.kind == AGENT:
        span.name = span.agent or word(found.get("entity") or AGENT_SPAN.sub(r"\1\2", span.recorder))
    elif "embed" in span.recorder.lower():
        span.usage = None
    if "metadata" in found:
        langgraph.read_metadata(span, table(found["metadata"]))
    if "task" in found or "success" in found:
        span.about = About(word(found.get("task")), messages.outcome(found.get("success")))
    return span
