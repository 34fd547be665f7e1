"""A scripted model on loopback, and one client run against it. This is the program that runs inside the namespace.

Its argument is a JSON file with the client's command and the script. It keeps `requests.json` beside that.
"""

import fcntl
import json
import re
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from wire_formats import ENDPOINTS, Turn

PORT = 8080  # The namespace is this run's own, so any port is free.
LAST_STEP = {"calls": [], "meanwhile": [], "text": "Done.", "input_tokens": 100}
NAMED_COMMAND = re.compile("To answer an entry, run `([^`]*) reply ID")
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


class Model(ThreadingHTTPServer):
    """Answers a speaker's n-th request with the n-th step of its script, and with "Done." once that has run out."""

    def __init__(self, scripts, prompt, log):
        super().__init__(("127.0.0.1", PORT), Handler)
        self.scripts = scripts
        self.prompt = prompt
        self.log = log
        self.requests = {"agent": [], "subagent": []}
        self.lock = threading.Lock()

    def next_turn(self, request):
        text = "\n".join(texts_in(request))
        speaker = "subagent"
        if self.prompt in text:
            speaker = "agent"
        with self.lock:
            number = len(self.requests[speaker])
            self.requests[speaker].append(text)
            self.log.with_suffix(".new").write_text(json.dumps(self.requests))
            self.log.with_suffix(".new").replace(self.log)
        step = LAST_STEP
        if number < len(self.scripts[speaker]):
            step = self.scripts[speaker][number]
        for folder, command in step["meanwhile"]:
            subprocess.run(command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, check=True)
        calls = with_named_command(step["calls"], text)
        calls = [(f"call_{speaker}_{number}_{index}", *call) for index, call in enumerate(calls)]
        return Turn(calls, step["text"], step["input_tokens"])


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for element in value:
            yield from texts_in(element)


def with_named_command(calls, request_text):
    """As a model would, start the package with the command that the hook's instruction names."""
    named = NAMED_COMMAND.search(request_text)
    if named is None:
        return calls
    return json.loads(json.dumps(calls).replace("COMMAND", named[1]))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        for ending, stream in ENDPOINTS.items():
            if path.endswith(ending):
                self.send_events(stream(self.server.next_turn(json.loads(body))))
                return
        self.send_error(404)

    def send_events(self, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            if "type" in event:
                self.wfile.write(f"event: {event['type']}\n".encode())
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())


def bring_up_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main(job_file):
    job = json.loads(job_file.read_text())
    bring_up_loopback()
    model = Model(job["scripts"], job["prompt"], job_file.with_name("requests.json"))
    threading.Thread(target=model.serve_forever, daemon=True).start()
    return subprocess.call(job["command"], cwd=job["folder"], env=job["env"], stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
