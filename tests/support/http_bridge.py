"""`kite mcp` over loopback HTTP, for tools that can't speak stdio."""

import contextlib
import json
import os
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kite_desktop.base.executables import kite_command


@contextlib.contextmanager
def http_bridge(home):
    """Gives the URL. Each session, or each request that has none, gets a process of its own."""
    relays = {}

    class Bridge(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            session = self.headers["Mcp-Session-Id"] or uuid.uuid4().hex
            if session not in relays:
                relays[session] = _Relay(home)
            reply = relays[session].exchange(request)
            self.send_response(200 if reply else 202)
            if request.get("method") == "initialize":
                self.send_header("Mcp-Session-Id", session)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply)

        def do_GET(self):
            self.send_error(405)

        do_DELETE = do_GET  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Bridge) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            server.shutdown()
            for relay in relays.values():
                relay.close()


class _Relay:
    def __init__(self, home):
        self._turn = threading.Lock()
        self._process = subprocess.Popen(
            [*kite_command(), "mcp"],
            env=os.environ | {"KITE_DESKTOP_HOME": str(home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def exchange(self, request):
        """The reply's line, which is empty for a notification."""
        with self._turn:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            if "id" not in request:
                return b""
            return next(
                it for it in self._process.stdout if json.loads(it).get("id") == request["id"]
            )

    def close(self):
        self._process.kill()
        self._process.communicate()
