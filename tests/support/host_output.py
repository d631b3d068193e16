"""What each host prints, cut down from runs of the versions that the recipes name."""

import json

REPLY = 'All done.\n{"control": "step_done"}'
USED = {"input_tokens": 600, "cache_read_input_tokens": 400, "output_tokens": 20}


def printed(lines):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in lines)


def claude_start(conversation="c-1"):
    return {"type": "system", "subtype": "init", "session_id": conversation}


def claude_calls(tool, step="m1", **arguments):
    content = [{"type": "tool_use", "name": tool, "input": arguments}]
    return {"type": "assistant", "message": {"id": step, "usage": USED, "content": content}}


def claude_says(text, step="m2", **more):
    message = {"id": step, "usage": USED, "content": [{"type": "text", "text": text}]}
    return {"type": "assistant", "message": message, **more}


def claude_result(text=REPLY, requests=2, **more):
    """Its figures are those of the whole conversation."""
    used = {"inputTokens": 600 * requests, "cacheReadInputTokens": 400 * requests}
    figures = {"total_cost_usd": requests / 4, "modelUsage": {"m": {**used, "outputTokens": 20 * requests}}}
    return {"subtype": "success", "is_error": False, **figures, "result": text, "type": "result", **more}


def claude_limit(resets_at, requests=0):
    words = "You've hit your 5-hour limit"
    return [
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": resets_at}},
        claude_says(words, step="", error="rate_limit"),
        claude_result(words, requests, is_error=True, api_error_status=429),
    ]


def _opencode_step(name, reason):
    tokens = {"input": 600, "output": 15, "reasoning": 5, "cache": {"read": 400, "write": 0}}
    return {"type": "step_finish", "part": {"id": name, "reason": reason, "tokens": tokens, "cost": 0}}


_TOTAL = {"input_tokens": 2000, "output_tokens": 40}
_OPENCLAW = {"agentMeta": {"usage": {"input": 1200, "cacheRead": 800, "output": 40, "cost": {"total": 0}}}}
# Each edits export.py, and replies. That takes two requests of 1,000 tokens in and 20 out.
GOOD_RUNS = {
    "claude": [
        claude_start(),
        claude_calls("Edit", file_path="C:\\a\\export.py"),
        claude_says(REPLY),
        claude_result(),
    ],
    "qwen": [
        claude_start(),
        claude_calls("write_file", file_path="/a/export.py"),
        claude_says(REPLY),
        {"type": "result", "subtype": "success", "is_error": False, "result": REPLY, "usage": _TOTAL},
    ],
    "codex": [
        {"type": "thread.started", "thread_id": "c-1"},
        {"type": "error", "message": "Reconnecting... 1/5 (429 Too Many Requests)"},
        {"type": "item.started", "item": {"type": "file_change", "changes": [{"path": "/a/export.py"}]}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": REPLY}},
        {"type": "turn.completed", "usage": {**_TOTAL, "cached_input_tokens": 800}},
    ],
    "gemini": [
        {"type": "init", "session_id": "c-1"},
        {"type": "message", "role": "user", "content": "The notice."},
        {"type": "message", "role": "assistant", "content": "I will edit it.", "delta": True},
        {"type": "tool_use", "tool_name": "replace", "parameters": {"file_path": "/a/export.py"}},
        {"type": "message", "role": "assistant", "content": REPLY[:5], "delta": True},
        {"type": "message", "role": "assistant", "content": REPLY[5:], "delta": True},
        {
            "type": "result",
            "status": "success",
            "stats": {**_TOTAL, "output_tokens": 30, "total_tokens": 2040},
        },
    ],
    "opencode": [
        {"type": "step_start", "sessionID": "c-1"},
        {"type": "tool_use", "part": {"tool": "edit", "state": {"input": {"filePath": "/a/export.py"}}}},
        _opencode_step("p1", "tool-calls"),
        {"type": "text", "part": {"text": REPLY}},
        _opencode_step("p2", "stop"),
    ],
    "openclaw": [
        json.dumps({"runId": "r", "result": {"payloads": [{"text": REPLY}], "meta": _OPENCLAW}}, indent=2)
    ],
}
