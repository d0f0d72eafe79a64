"""Runs a command beside a mock model, in a network namespace that has only loopback.

Usage: mock_model.py PORT REPLIES REQUESTS COMMAND...

REPLIES is a JSON list of the model's turns: a string is said, and {"tool": NAME, "arguments": {...}} is a call.
Each request that offers tools takes the next reply, and is appended to REQUESTS as a line of JSON.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Reply = str | Json


def anthropic(reply: Reply, turn: int) -> list[Json]:
    block: Json
    if isinstance(reply, str):
        block, reason = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": reply}
    else:
        block, reason = {"type": "tool_use", "id": f"call_{turn}", "name": reply["tool"], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{turn}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(reply: Reply, turn: int) -> list[Json]:
    item: Json
    if isinstance(reply, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    else:
        # Codex groups a server's tools in a namespace, which a reply writes as NAMESPACE.NAME.
        namespace, _, name = reply["tool"].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{turn}", "namespace": namespace or None, "name": name}
        item["arguments"] = json.dumps(reply["arguments"])
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"response_{turn}"}},
    ]


def google(reply: Reply) -> list[Json]:
    part: Json
    if isinstance(reply, str):
        part = {"text": reply}
    else:
        part = {"functionCall": {"name": reply["tool"], "args": reply["arguments"]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def handler(replies: Iterator[tuple[int, Reply]], requests: Path) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.partition("?")[0]
            if not path.endswith(("/messages", "/responses", ":streamGenerateContent")):
                self.send_error(404)
                return
            # A host also asks for such things as a title, and offers no tools then.
            reply: Reply
            turn, reply = -1, "Nothing to add."
            if request.get("tools"):
                with requests.open("a") as file:
                    print(json.dumps(request), file=file)
                turn, reply = next(replies, (turn, reply))
            if path.endswith("/messages"):
                self.stream(anthropic(reply, turn))
            elif path.endswith("/responses"):
                self.stream(openai(reply, turn))
            else:
                self.stream(google(reply))

        def stream(self, events: list[Json]) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    return Handler


def bring_up_loopback() -> None:
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP, so that `ip` is not needed.
    with socket.socket() as control:
        fcntl.ioctl(control, set_flags, struct.pack("16sH22x", b"lo", up))


def main() -> int:
    port, replies, requests, *command = sys.argv[1:]
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this is no network namespace of its own, so the host was not started")
    bring_up_loopback()
    Path(requests).write_text("")
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), handler(enumerate(json.loads(replies)), Path(requests)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
