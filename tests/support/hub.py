"""Hugging Face's file server on loopback, with the real model that `scripts/fetch_model.py` has downloaded."""

import contextlib
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import CHECKOUT

MODEL = CHECKOUT / ".model/meaning-model"


class _Files(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, dict(self.headers)))
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        if not (MODEL / name).is_file():
            self.send_error(404)
            return b""
        data = self.server.replaced.get(name) or (MODEL / name).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def hub(machine):
    """The machine's mirror. `requests` has what was asked of it, and `replaced` takes other contents for a file."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Files) as server:
        server.requests, server.replaced = [], {}
        machine.env["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
