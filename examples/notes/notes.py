"""A small notes service: a page and JSON over HTTP on loopback, stored in SQLite."""

import argparse
import hashlib
import hmac
import json
import os
import secrets
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SCHEMA = """
CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, salt BLOB NOT NULL, hash BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS tokens (hash BLOB PRIMARY KEY, owner TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, text TEXT NOT NULL);
"""
MAX_BODY_BYTES = 64 * 1024
PAGE_FILES = {"/": ("index.html", "text/html"), "/notes.mjs": ("notes.mjs", "text/javascript")}

Reply = tuple[HTTPStatus, object]


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def connect() -> sqlite3.Connection:
    return sqlite3.connect(os.environ.get("NOTES_DB", "notes.db"))


def hash_password(password: str, salt: bytes) -> bytes:
    return hashlib.scrypt(password.encode(), salt=salt, n=2**14, r=8, p=1)


def hash_token(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path in PAGE_FILES:
            name, kind = PAGE_FILES[self.path]
            self.send(HTTPStatus.OK, kind, (Path(__file__).parent / "page" / name).read_bytes())
        else:
            self.answer({"/notes": self.list_notes})

    def do_POST(self) -> None:
        self.answer({"/login": self.log_in, "/notes": self.add_note})

    def answer(self, routes: dict[str, Callable[[sqlite3.Connection], Reply]]) -> None:
        try:
            if self.path not in routes:
                raise Refusal(HTTPStatus.NOT_FOUND, "no such route")
            # The transaction ends before the reply, so what a client was told is on disk.
            with closing(connect()) as db, db:
                status, value = routes[self.path](db)
        except Refusal as refusal:
            status, value = refusal.status, {"error": str(refusal)}
        self.send(status, "application/json", json.dumps(value).encode() + b"\n")

    def send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def fields(self, *names: str) -> list[str]:
        """The named texts of the request's JSON body."""
        try:
            length = int(self.headers.get("Content-Length", "0"))
            if not 0 <= length <= MAX_BODY_BYTES:
                raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is too large")
            body = json.loads(self.rfile.read(length))
        except ValueError:
            raise Refusal(HTTPStatus.BAD_REQUEST, "the body is not JSON") from None
        for name in names:
            if not (isinstance(body, dict) and isinstance(body.get(name), str) and body[name]):
                raise Refusal(HTTPStatus.BAD_REQUEST, f"{name} is required")
        return [body[name] for name in names]

    def user(self, db: sqlite3.Connection) -> str:
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        row = db.execute("SELECT owner FROM tokens WHERE hash = ?", (hash_token(token),)).fetchone()
        if row is None:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "log in first")
        return str(row[0])

    def log_in(self, db: sqlite3.Connection) -> Reply:
        name, password = self.fields("name", "password")
        row = db.execute("SELECT salt, hash FROM users WHERE name = ?", (name,)).fetchone()
        if row is None or not hmac.compare_digest(hash_password(password, row[0]), row[1]):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "wrong name or password")
        token = secrets.token_hex(16)
        db.execute("INSERT INTO tokens VALUES (?, ?)", (hash_token(token), name))
        return HTTPStatus.OK, {"token": token}

    def add_note(self, db: sqlite3.Connection) -> Reply:
        [text] = self.fields("text")
        added = db.execute("INSERT INTO notes (owner, text) VALUES (?, ?)", (self.user(db), text))
        return HTTPStatus.CREATED, {"id": added.lastrowid, "text": text}

    def list_notes(self, db: sqlite3.Connection) -> Reply:
        rows = db.execute("SELECT id, text FROM notes WHERE owner = ? ORDER BY id", (self.user(db),))
        return HTTPStatus.OK, {"notes": [{"id": number, "text": text} for number, text in rows]}


def migrate() -> None:
    with closing(connect()) as db:
        db.executescript(SCHEMA)


def add_user(name: str, password: str) -> None:
    salt = secrets.token_bytes(16)
    with closing(connect()) as db, db:
        db.execute("INSERT INTO users VALUES (?, ?, ?)", (name, salt, hash_password(password, salt)))


def serve(port: int) -> None:
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="NOTES_DB names the database file.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("migrate", help="create the tables")
    commands.add_parser("add-user", help="add a user, with the password on stdin").add_argument("name")
    commands.add_parser("serve", help="listen on 127.0.0.1").add_argument("port", type=int)
    arguments = parser.parse_args()
    try:
        if arguments.command == "migrate":
            migrate()
        elif arguments.command == "add-user":
            add_user(arguments.name, sys.stdin.readline().rstrip("\n"))
        else:
            serve(arguments.port)
    except (sqlite3.Error, OSError, OverflowError) as error:
        sys.exit(f"notes: {error}")


if __name__ == "__main__":
    main()
