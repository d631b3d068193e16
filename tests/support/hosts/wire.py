"""The four model APIs, as far as a host needs them to take a tool call or a text."""

import json
import uuid
from typing import NamedTuple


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
        usage = {"input_tokens": 1, "output_tokens": 1}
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
        response = {"id": fresh("resp"), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
        return named_events(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        )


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
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        events = plain_events(
            {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        )
        return f"{events}data: [DONE]\n\n"


class Google:
    history = "contents"

    def tools(self, body):
        return [tool["name"] for group in body.get("tools", []) for tool in group["functionDeclarations"]]

    def answer(self, body, said):
        is_a_call = isinstance(said, ToolCall)
        part = {"functionCall": {"name": said.name, "args": said.arguments}} if is_a_call else {"text": said}
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return plain_events({"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}})


BY_ENDING = {
    "/messages": Anthropic(),
    "/responses": Responses(),
    "/chat/completions": Completions(),
    ":streamGenerateContent": Google(),
}
