"""OpenTelemetry spans as OTLP JSON, as Jaeger JSON, and as its SDKs and Phoenix print them."""

import sys
from typing import Any

from lab.intake.readers import mlflow
from lab.intake.readers.attributes import Found, describe, field_of, gather, keep
from lab.intake.readers.messages import first, parsed
from lab.intake.records import moment
from lab.intake.spans import Span

ERRORS = 2, "ERROR", "STATUS_CODE_ERROR", "error"


def _id(value: Any) -> str:
    return sys.intern(str(value).removeprefix("0x")) if value else ""


def _value(value: Any) -> Any:
    """OTLP wraps each value in its type."""
    if not isinstance(value, dict):
        return value
    for kind, inner in value.items():
        if kind == "arrayValue":
            return list(map(_value, inner.get("values", ())))
        if kind == "kvlistValue":
            return {each["key"]: _value(each.get("value")) for each in inner.get("values", ())}
        return inner
    return None


def _found(attributes: Any) -> Found:
    if isinstance(attributes, list):
        found: Found = {}
        for each in attributes:
            if (field := field_of(each["key"])) and (value := _value(each.get("value"))) is not None:
                keep(found, field, value)
        return found
    attributes = attributes or {}
    return mlflow.found(attributes) if mlflow.KIND in attributes else gather(attributes.items(), {})


def _failed(status: Any) -> bool:
    return (first(status, "code", "status_code") if isinstance(status, dict) else status) in ERRORS


def otlp(record: dict[str, Any]) -> Span:
    span = Span(
        _id(record.get("traceId")),
        _id(record["spanId"]),
        _id(record.get("parentSpanId")),
        moment(record["startTimeUnixNano"]),
        moment(record.get("endTimeUnixNano")),
    )
    span.failed = "status" in record and _failed(record["status"])
    return describe(span, record.get("name"), _found(record.get("attributes")))


def jaeger(record: dict[str, Any]) -> Span:
    references = record.get("references") or ()
    parents = (each["spanID"] for each in references if each.get("refType") != "FOLLOWS_FROM")
    start, parent = float(record["startTime"]) / 1e6, next(parents, record.get("parentSpanID"))
    times = moment(start), moment(start + float(record["duration"]) / 1e6)
    span = Span(_id(record["traceID"]), _id(record["spanID"]), _id(parent), *times)
    return describe(span, record["operationName"], _found(record.get("tags")))


def is_flat(record: dict[str, Any]) -> bool:
    context = record.get("context")
    return (
        "name" in record
        and (
            "attributes" in record or "span_kind" in record or "kind" in record or "context.span_id" in record
        )
        and (
            not record.keys().isdisjoint(("span_id", "spanId", "context.span_id"))
            or (isinstance(context, dict) and "span_id" in context)
        )
    )


def flat(record: dict[str, Any]) -> Span:
    fields = record | (record.get("context") or {})
    above = first(record, "parent", "parentSpanContext") or {}
    parent = first(fields, "parent_id", "parent_span_id", "parentSpanId") or first(above, "span_id", "spanId")
    found = _found(parsed(record.get("attributes")))
    columns = ((key[11:], value) for key, value in record.items() if key.startswith("attributes."))
    gather([*columns, ("openinference.span.kind", record.get("span_kind"))], found)
    trace = _id(first(fields, "trace_id", "traceId", "context.trace_id"))
    if not trace and "context.trace_id" in record:  # a row of totals, say
        raise KeyError("context.trace_id")
    span = Span(
        trace,
        _id(first(fields, "span_id", "spanId", "context.span_id")),
        _id(parent),
        moment(first(fields, "start_time", "start_time_unix_nano", "startTime")),
        moment(first(fields, "end_time", "end_time_unix_nano", "endTime")),
        failed=_failed(first(record, "status", "status_code")),
    )
    return describe(span, record["name"], found)
