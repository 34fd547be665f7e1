"""How each maker's API streams a model's turn. Each function returns the events of one response."""

import json
from typing import NamedTuple


class Turn(NamedTuple):
    """What the model says: tool calls as (ID, tool, arguments), or else text."""

    calls: list
    text: str
    input_tokens: int


def anthropic_messages(turn):
    usage = {"input_tokens": turn.input_tokens, "output_tokens": 1}
    message = {"id": f"msg_{_response_id(turn)}", "type": "message", "role": "assistant", "model": "stand-in"}
    blocks = [
        (
            {"type": "tool_use", "id": call_id, "name": tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for call_id, tool, arguments in turn.calls
    ]
    stop_reason = "tool_use"
    if not turn.calls:
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text})]
        stop_reason = "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai_responses(turn):
    items = [
        {"type": "function_call", "call_id": call_id, **_namespaced(tool), "arguments": json.dumps(arguments)}
        for call_id, tool, arguments in turn.calls
    ]
    for item, (_, _, arguments) in zip(items, turn.calls, strict=True):
        if isinstance(arguments, str):  # A patch is plain text.
            del item["arguments"]
            item |= {"type": "custom_tool_call", "input": arguments}
    if not items:
        items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn.text}]}]
    usage = {"input_tokens": turn.input_tokens, "output_tokens": 1, "total_tokens": turn.input_tokens + 1}
    yield {"type": "response.created", "response": {"id": _response_id(turn)}}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": _response_id(turn), "usage": usage}}


def openai_chat(turn):
    calls = [
        {"index": index, "id": call_id, "type": "function", "function": {"name": tool, "arguments": json.dumps(given)}}
        for index, (call_id, tool, given) in enumerate(turn.calls)
    ]
    delta = {"role": "assistant", "tool_calls": calls}
    finish_reason = "tool_calls"
    if not calls:
        delta = {"role": "assistant", "content": turn.text}
        finish_reason = "stop"
    chunk = {"id": _response_id(turn), "object": "chat.completion.chunk", "created": 1, "model": "stand-in"}
    usage = {"prompt_tokens": turn.input_tokens, "completion_tokens": 1, "total_tokens": turn.input_tokens + 1}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}], "usage": usage}


def gemini_content(turn):
    parts = [{"functionCall": {"id": call_id, "name": tool, "args": given}} for call_id, tool, given in turn.calls]
    content = {"role": "model", "parts": parts or [{"text": turn.text}]}
    usage = {"promptTokenCount": turn.input_tokens, "candidatesTokenCount": 1}
    yield {"candidates": [{"index": 0, "content": content, "finishReason": "STOP"}], "usageMetadata": usage}


def _namespaced(tool):
    namespace, _, name = tool.rpartition(".")
    if namespace:
        return {"namespace": namespace, "name": name}
    return {"name": name}


def _response_id(turn):
    if turn.calls:
        return turn.calls[0][0]
    return f"text_{id(turn)}"


ENDPOINTS = {
    "/v1/messages": anthropic_messages,
    "/v1/responses": openai_responses,
    "/v1/chat/completions": openai_chat,
    ":streamGenerateContent": gemini_content,
}
