"""An HTTP server on loopback that takes callbacks."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver:
    """`answer(event)` gives each reply's status. `requests` holds every try, and `events` those that got a 2xx."""

    def __init__(self, answer=lambda event: 204):
        self.answer, self.requests, self.events = answer, [], []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                receiver.requests.append((self.path, dict(self.headers), body))
                status = receiver.answer(json.loads(body))
                if status < 300:
                    receiver.events.append(json.loads(body))
                self.send_response(status)
                self.send_header("location", "/elsewhere")
                if status == 429:
                    self.send_header("retry-after", "42")
                self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/hook?token=url-secret"

    def types(self):
        return [event["type"] for event in self.events]

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
