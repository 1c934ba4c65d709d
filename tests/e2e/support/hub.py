"""A stand-in for Hugging Face: the hub names a file's checksum and redirects to a store, which serves ranges."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body[: self.server.most_bytes])

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        if self.path.endswith(".gguf") and "/resolve/main/" in self.path and "missing" not in self.path:
            store = f"http://localhost:{hub.server_port}/store"
            return self.answer(302, Location=store, X_Linked_Etag=f'"{hub.checksum}"')
        if self.path != "/store":
            return self.answer(404)
        start, size = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")), len(hub.content)
        if not hub.serves_ranges:
            return self.answer(200, hub.content)
        if start >= size:
            return self.answer(416, b"Bad range", Content_Range=f"bytes */{size}")
        self.answer(206, hub.content[start:], Content_Range=f"bytes {start}-{size - 1}/{size}", ETag=f'"{"0" * 64}"')


class Hub(ThreadingHTTPServer):
    def __init__(self, content):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content = content
        self.checksum = hashlib.sha256(content).hexdigest()
        self.most_bytes = None  # Of one response, which then breaks off.
        self.serves_ranges = True
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        super().__exit__(*exception)

    def ranges(self):
        return [headers["Range"] for path, headers in self.requests if path == "/store"]
