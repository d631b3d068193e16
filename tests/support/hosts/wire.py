"""The four model APIs, as far as a host needs them to take a tool call, a text or a refusal."""

import json
import time
import uuid
from typing import NamedTuple

INPUT, CACHED, OUTPUT = 1000, 400, 20  # the tokens of every answer. The input includes what was cached


class Refusal(NamedTuple):
    status: int
    body: dict
    headers: dict = {}


class ToolCall(NamedTuple):
    name: str
    arguments: dict | str


def fresh(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def texts_in(value):
    match value:
        case str():
            return [value]
        case dict():
            return texts_in(list(value.values()))
        case list():
            return [text for inner in value for text in texts_in(inner)]
    return []


def named_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def plain_events(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class Anthropic:
    history = "messages"

    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", [])]

    def answer(self, body, said):
        if isinstance(said, ToolCall):
            opening = {"type": "tool_use", "id": fresh("toolu"), "name": said.name, "input": {}}
            rest = {"type": "input_json_delta", "partial_json": json.dumps(said.arguments)}
        else:
            opening, rest = {"type": "text", "text": ""}, {"type": "text_delta", "text": said}
        usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": OUTPUT}
        message = {"id": fresh("msg"), "role": "assistant", "model": body["model"], "content": []}
        reason = "tool_use" if isinstance(said, ToolCall) else "end_turn"
        return named_events(
            {"type": "message_start", "message": {"type": "message", "usage": usage, **message}},
            {"type": "content_block_start", "index": 0, "content_block": opening},
            {"type": "content_block_delta", "index": 0, "delta": rest},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        )

    def refusal(self, status, kind, message, headers=()):
        return Refusal(status, {"type": "error", "error": {"type": kind, "message": message}}, dict(headers))

    def limit(self, seconds):
        window = {
            "status": "rejected",
            "reset": int(time.time() + seconds),
            "representative-claim": "five_hour",
        }
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in window.items()}
        message = "This request would exceed your account's rate limit. Please try again later."
        return self.refusal(429, "rate_limit_error", message, headers | {"retry-after": seconds})


class Responses:
    """Codex gives its model a single tool, which runs JavaScript that calls the others."""

    history = "input"

    def tools(self, body):
        wants_a_title = "json_schema" in texts_in(body.get("text"))
        has_tools = body.get("tools") or any(item.get("tools") for item in body["input"])
        return ["exec"] if has_tools and not wants_a_title else []

    def answer(self, body, said):
        if isinstance(said, ToolCall):
            item = {"type": "custom_tool_call", "call_id": fresh("call"), "name": said.name}
            item["input"] = said.arguments
        else:
            item = {"type": "message", "id": fresh("msg"), "role": "assistant"}
            item["content"] = [{"type": "output_text", "text": said}]
        usage = {"input_tokens": INPUT, "output_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
        response = {
            "id": fresh("resp"),
            "usage": {**usage, "input_tokens_details": {"cached_tokens": CACHED}},
        }
        return named_events(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        )

    def limit(self, seconds):
        error = {
            "type": "usage_limit_reached",
            "message": "The usage limit has been reached",
            "plan_type": "plus",
        }
        return Refusal(429, {"error": {**error, "resets_at": int(time.time() + seconds)}})


class Completions:
    history = "messages"

    def tools(self, body):
        return [tool["function"]["name"] for tool in body.get("tools", [])]

    def answer(self, body, said):
        if isinstance(said, ToolCall):
            function = {"name": said.name, "arguments": json.dumps(said.arguments)}
            call = {"index": 0, "id": fresh("call"), "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        else:
            delta, reason = {"content": said}, "stop"
        chunk = {"id": fresh("chat"), "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
        usage = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "total_tokens": INPUT + OUTPUT}
        usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
        events = plain_events(
            {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        )
        return f"{events}data: [DONE]\n\n"

    def limit(self, seconds):
        """As Zhipu's plans have it, in Beijing time."""
        at = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(time.time() + seconds + 8 * 3600))
        message = f"已达到 5 小时的使用上限。您的限额将在 {at} 重置。"
        return Refusal(429, {"error": {"code": "1308", "message": message}}, {"retry-after": seconds})

    def spent_quota(self):
        message = "Your plan's quota has been exhausted. The quota will reset at the end of the month."
        return Refusal(429, {"error": {"code": "insufficient_quota", "message": message}})


class Google:
    history = "contents"

    def tools(self, body):
        return [tool["name"] for group in body.get("tools", []) for tool in group["functionDeclarations"]]

    def answer(self, body, said):
        is_a_call = isinstance(said, ToolCall)
        part = {"functionCall": {"name": said.name, "args": said.arguments}} if is_a_call else {"text": said}
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": INPUT, "cachedContentTokenCount": CACHED, "candidatesTokenCount": OUTPUT}
        usage["totalTokenCount"] = INPUT + OUTPUT
        return plain_events({"candidates": [candidate], "usageMetadata": usage})

    def refusal(self, code, status, message, *details):
        return Refusal(
            code, {"error": {"code": code, "status": status, "message": message, "details": details}}
        )

    def limit(self, seconds):
        spelt = f"{seconds // 3600}h{seconds // 60 % 60}m{seconds % 60}s"
        message = f"You have exhausted your capacity on this model. Your quota will reset after {spelt}."
        kind = "type.googleapis.com/google.rpc"
        why = {
            "@type": f"{kind}.ErrorInfo",
            "reason": "QUOTA_EXHAUSTED",
            "domain": "cloudcode-pa.googleapis.com",
        }
        when = {"@type": f"{kind}.RetryInfo", "retryDelay": f"{seconds}s"}
        return self.refusal(429, "RESOURCE_EXHAUSTED", message, why, when)


BY_ENDING = {
    "/messages": Anthropic(),
    "/responses": Responses(),
    "/chat/completions": Completions(),
    ":streamGenerateContent": Google(),
}
