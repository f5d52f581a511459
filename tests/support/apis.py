"""Scripted stand-ins for the two vendors' APIs, on loopback.

A step is a dict: `text`, a `tool` call, or an HTTP `status`. The agent's loop takes steps in order.
A summarizer's request, and a request for a compaction summary, are answered apart from them.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARIZER_MARK = "You keep a handover note"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.answer(404, "{}")

    do_HEAD = do_GET

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        if not re.fullmatch(self.server.route, self.path.partition("?")[0]):
            return self.answer(404, "{}")
        body = json.loads(raw)
        step = self.server.step_for(body, len(raw.encode()))
        if SUMMARIZER_MARK in raw:
            self.server.summary_keys.append(
                self.headers.get("x-api-key") or self.headers.get("authorization")
            )
        if "status" in step:
            return self.answer(
                step["status"], json.dumps({"type": "error", "error": step["error"]}), step.get("headers", {})
            )
        events = "".join(map(self.server.frame, self.server.events(step, body)))
        return self.answer(200, events, {"content-type": "text/event-stream", **self.server.headers})

    def answer(self, status, text, headers={}):  # noqa: B006
        try:
            self.send_response(status)
            for name, value in {
                "content-type": "application/json",
                **headers,
                "content-length": len(text.encode()),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:
            pass


class Api(ThreadingHTTPServer):
    daemon_threads = True
    route = ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = []
        # Sent with every answer: a client forgets its quota when a side request comes back without it.
        self.headers = {}
        # The requests of the agent's loop, of summarizers, and for compaction summaries, as text.
        self.turns, self.summaries, self.compactions = [], [], []
        self.summary_sizes, self.summary_keys = [], []
        # Takes a summarizer's request and the number of its last turn, and gives a step.
        self.summarize = lambda body, turn: {"text": '{"add": []}'}
        self.compaction_summary = "The user and the agent talked about the weather."
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def frame(self, event):
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"

    def step_for(self, body, size):
        text = json.dumps(body, ensure_ascii=False)
        with self._lock:
            if SUMMARIZER_MARK in text:
                self.summaries.append(text)
                self.summary_sizes.append(size)
                return self.summarize(body, int(re.findall(r"\[turn (\d+)\]", text)[-1]))
            if self.asks_for_compaction(body):
                self.compactions.append(text)
                return {"text": f"<summary>{self.compaction_summary}</summary>"}
            if not self.is_turn(body):
                return {"text": "OK"}
            self.turns.append(text)
            if self.steps and "status" in self.steps[0]:  # An error stays, so that retries meet it too.
                return self.steps[0]
            return self.steps.pop(0) if self.steps else {"text": "Nothing to add."}


class Anthropic(Api):
    route = "/v1/messages"

    def is_turn(self, body):
        return bool(body.get("tools"))

    def asks_for_compaction(self, body):
        return "create a detailed summary of" in json.dumps(body["messages"][-2:])

    def events(self, step, body):
        usage = {"input_tokens": step.get("tokens", 1000), "output_tokens": 40}
        message = {
            "id": "msg_" + uuid.uuid4().hex,
            "type": "message",
            "role": "assistant",
            "model": body["model"],
        }
        yield {
            "type": "message_start",
            "message": {**message, "content": [], "stop_reason": None, "usage": usage},
        }
        if "tool" in step:
            block = {
                "type": "tool_use",
                "id": "toolu_" + uuid.uuid4().hex[:24],
                "name": step["tool"],
                "input": {},
            }
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {
            "type": "message_delta",
            "usage": usage,
            "delta": {"stop_reason": "tool_use" if "tool" in step else "end_turn"},
        }
        yield {"type": "message_stop"}

    @staticmethod
    def quota(share, resets):
        fields = {"status": "allowed", "reset": int(resets), "5h-utilization": share, "5h-reset": int(resets)}
        return {f"anthropic-ratelimit-unified-{name}": value for name, value in fields.items()}

    @staticmethod
    def limit(resets):
        headers = {"status": "rejected", "reset": int(resets), "representative-claim": "five_hour"}
        named = {f"anthropic-ratelimit-unified-{name}": value for name, value in headers.items()}
        return {"status": 429, "error": {"type": "rate_limit_error", "message": "limit"}, "headers": named}


class OpenAi(Api):
    route = "/v1/responses"

    def is_turn(self, body):
        return not body.get("text", {}).get("format")

    def asks_for_compaction(self, body):
        return "CONTEXT CHECKPOINT COMPACTION" in json.dumps(body["input"][-1])

    def events(self, step, body):
        response, tokens = {"id": "resp_" + uuid.uuid4().hex}, step.get("tokens", 1000)
        if "tool" in step:
            script = f"text(await tools.{step['tool']}({json.dumps(step['input'])}));"
            item = {
                "type": "custom_tool_call",
                "name": "exec",
                "call_id": "call_" + uuid.uuid4().hex,
                "input": script,
            }
        elif "function" in step:
            namespace, _, name = step["function"].rpartition(".")
            call = {"call_id": "call_" + uuid.uuid4().hex, "arguments": json.dumps(step["input"])}
            item = {"type": "function_call", "namespace": namespace, "name": name, **call}
        else:
            content = [{"type": "output_text", "text": step["text"]}]
            item = {
                "type": "message",
                "role": "assistant",
                "phase": "final_answer",
                "id": "msg_" + uuid.uuid4().hex,
                "content": content,
            }
        usage = {"input_tokens": tokens, "output_tokens": 40, "total_tokens": tokens + 40}
        yield {"type": "response.created", "response": response}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}

    @staticmethod
    def limit(resets):
        window = {"used-percent": 100, "window-minutes": 300, "reset-at": int(resets)}
        return {
            "status": 429,
            "error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": int(resets)},
            "headers": {f"x-codex-primary-{name}": value for name, value in window.items()},
        }
