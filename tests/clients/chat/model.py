"""A scripted model on loopback, which speaks each maker's API and keeps what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "That is all done."


class StandInModel:
    """Makes `calls` one after another, each a tool's name and its input, and then answers.

    It is also the client's proxy, and refuses whatever is meant for anywhere else.
    """

    def __init__(self, api, calls):
        self.api, self.calls = api, calls
        self.last_request = None  # of the conversation, so it holds every result
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *failure):
        self._server.shutdown()
        self._server.server_close()

    @property
    def results(self):
        return self.api.results(self.last_request)

    def events(self, request):
        if not self.api.is_conversation(request):  # such as a request for the chat's title
            return self.api.say(ANSWER)
        self.last_request, made = request, len(self.api.results(request))
        if made >= len(self.calls):
            return self.api.say(ANSWER)
        return self.api.call(f"call_{made}", *self.calls[made])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, body = self.server.model, self.rfile.read(int(self.headers["Content-Length"] or 0))
        if not self.path.partition("?")[0].endswith(model.api.path) or "://" in self.path:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in model.events(json.loads(body)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _text(content):
    return content if isinstance(content, str) else "\n".join(it.get("text", "") for it in content)


class Api:
    def is_conversation(self, request):
        return bool(request.get("tools"))


class AnthropicMessages(Api):
    path = "/messages"

    def results(self, request):
        blocks = [it for each in request["messages"] for it in each["content"] if "type" in it]
        return [_text(it["content"]) for it in blocks if it["type"] == "tool_result"]

    def call(self, id, name, given):
        block = {"type": "tool_use", "id": id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        return self._message(block, delta, "tool_use")

    def say(self, text):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
        return self._message(block, delta, "end_turn")

    def _message(self, block, delta, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"msg_{block.get('id')}",
            "role": "assistant",
            "content": [],
            "usage": usage,
        }
        return [
            {
                "type": "message_start",
                "message": message | {"type": "message", "model": "stand-in"},
            },
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class GeminiContent(Api):
    path = ":streamGenerateContent"

    def results(self, request):
        parts = [it for each in request["contents"] for it in each["parts"]]
        answers = [it["functionResponse"]["response"] for it in parts if "functionResponse" in it]
        return [it.get("output") or it["error"] for it in answers]

    def call(self, id, name, given):
        return self._part({"functionCall": {"id": id, "name": name, "args": given}})

    def say(self, text):
        return self._part({"text": text})

    def _part(self, part):
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


class OpenAiResponses(Api):
    path = "/responses"

    def is_conversation(self, request):
        return True

    def results(self, request):
        items = request["input"]
        return [_text(it["output"]) for it in items if it.get("type") == "custom_tool_call_output"]

    def call(self, id, name, given):
        return self._item({"type": "custom_tool_call", "call_id": id, "name": name, "input": given})

    def say(self, text):
        content = [{"type": "output_text", "text": text}]
        return self._item({"type": "message", "role": "assistant", "content": content})

    def _item(self, item):
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}},
        ]


class OpenAiChat(Api):
    path = "/chat/completions"

    def results(self, request):
        return [_text(it["content"]) for it in request["messages"] if it["role"] == "tool"]

    def call(self, id, name, given):
        function = {"name": name, "arguments": json.dumps(given)}
        call = {"index": 0, "id": id, "type": "function", "function": function}
        return self._delta({"tool_calls": [call]}, "tool_calls")

    def say(self, text):
        return self._delta({"content": text}, "stop")

    def _delta(self, delta, finish_reason):
        return [{"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}]
