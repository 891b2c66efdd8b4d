"""A model hub on the loopback interface, for hub_spec.lua.

usage: mock_hub.py MODEL_FOLDER [CERTIFICATE_AND_KEY]

It serves that one model under every name. The name after the owner chooses a fault.
It prints its port and one that refuses connections, and ends when the pipe that it printed to is closed.
"""

import hashlib
import select
import socket
import ssl
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit


class Hub(BaseHTTPRequestHandler):
    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_GET(self):
        _, owner, fault, *_, file = urlsplit(self.path).path.split("/")
        body = Path(sys.argv[1], file).read_bytes()
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if fault == "missing":
            self.answer(404)
        elif fault == "undecided":
            self.answer(300, body=b"<p>Choose a mirror</p>")
        elif fault == "plain":
            self.answer(302, {"Location": f"http://127.0.0.1:{self.server.server_port}/lab/sound/{file}"})
        elif file == "config.json":
            self.answer(200, body=body.replace(b"dinov2", b"bert") if fault == "bert" else body)
        elif fault == "linked" and owner != "store":
            self.answer(302, {"X-Linked-ETag": tag, "Location": f"/store/linked/{file}"})
        elif fault == "linked" and self.command == "HEAD":
            self.answer(403)  # as a store does whose addresses are signed for GET
        elif fault == "linked":
            self.answer(200, {"ETag": f'"{"f" * 64}"'}, body)
        elif fault == "moved":
            self.answer(302, {"ETag": f'"{"f" * 64}"', "Location": f"/store/untagged/{file}"})
        elif fault == "untagged":
            self.answer(200, body=body)
        elif fault == "unhashed":
            self.answer(200, {"ETag": '"1234"'}, body)
        elif fault in ("cut", "stalled"):
            self.answer(200, {"ETag": tag, "Content-Length": len(body)}, body[:1000] if fault == "cut" else b"")
            if fault == "stalled":
                self.rfile.read()  # until the client hangs up
        else:
            self.answer(200, {"ETag": tag}, body[::-1] if fault == "garbled" else body)

    do_HEAD = do_GET


server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
if sys.argv[2:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2])
    server.socket = context.wrap_socket(server.socket, server_side=True)
deaf = socket.socket()
deaf.bind(("127.0.0.1", 0))  # held, so that no other test's server gets it
print(server.server_port, deaf.getsockname()[1], flush=True)
Thread(target=server.serve_forever, daemon=True).start()
output = select.poll()
output.register(sys.stdout, select.POLLERR)
output.poll()
