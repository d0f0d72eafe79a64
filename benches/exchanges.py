"""Many checked requests in one `http` block, and one curl that makes the same requests."""

import json
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

from measure import run

from tools import Command


class Handler(StreamRequestHandler):
    """Does as little as it can, since the server's time would hide the clients' difference."""

    def handle(self) -> None:
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while request := self.rfile.readline():
            while self.rfile.readline().strip():
                pass
            number = int(request.split()[1].rsplit(b"/", 1)[1])
            body = json.dumps({"id": number, "title": f"Note {number}", "done": False})
            head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            self.wfile.write(f"{head}\r\n\r\n{body}".encode())


@contextmanager
def server() -> Iterator[str]:
    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{listener.server_address[1]}"
        finally:
            listener.shutdown()


def block(specrun: Path, url: str, ids: list[int], folder: Path) -> Command:
    """Asks for the notes from 0 on, and expects these ids."""
    exchanges = (f'GET /notes/{n}\n\nHTTP 200\n{{"id": {each}, "title": "Note {n}"}}\n' for n, each in enumerate(ids))
    folder.mkdir()
    (folder / "specrun.yaml").write_text("{}\n")
    (folder / "a.spec.md").write_text(f"# Notes\n\n```http criterion url={url}\n" + "\n".join(exchanges) + "```\n")
    return Command([str(specrun), "run"], folder, prints="1 passed")


def on_a_server(specrun: Path, url: str, count: int, scratch: Path) -> dict[str, Command]:
    ids = list(range(count))
    run(replace(block(specrun, url, [*ids[:-1], -1], scratch / "wrong"), code=1, prints="$.id"))
    curl = ["curl", "-q", "-sS", "--noproxy", "*", f"{url}/notes/[0-{count - 1}]"]
    return {
        "specrun": block(specrun, url, ids, scratch / "right"),
        "curl": Command(curl, scratch, prints=f'"Note {count - 1}"'),
    }
