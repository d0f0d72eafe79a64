"""Serves the files of its folder on $PORT, and a few answers that no file can give."""

import os
import signal
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class App(SimpleHTTPRequestHandler):
    def answer(self, status: int, body: str, cookie: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self) -> None:
        match self.path.split("/")[1:]:
            case ["slow"]:
                time.sleep(0.7)
                self.answer(200, "Late news")
            case ["never"]:
                Path("waiting").touch()
                time.sleep(600)
            case ["down"]:
                self.answer(503, "<h1>Shop</h1>")
            case ["cookies"]:
                self.answer(200, f"Cookies: {self.headers.get('Cookie', 'none')}.")
            case ["set", cookie]:
                self.answer(200, "Set", f"{cookie}; Path=/; HttpOnly")
            case ["signal", name]:
                os.killpg(int(Path("browsers").read_text().split()[-2]), signal.Signals[name])
                self.answer(200, "Sent")
            case _:
                super().do_GET()


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), App).serve_forever()
