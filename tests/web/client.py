"""A workbench of the test's own on 127.0.0.1, and requests to it as its page makes them."""

import http.client
import json
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from dicenight.web.server import Server

PIG = """\
# Two players, and few games.
game: pig
replications: 3,000
players:
  - {name: Ann, options: {hold_at: 25}}   # she dares more
  - Bob
"""


class Client:
    def __init__(self, address):
        self.address, self.port = address, urlsplit(address).port

    def request(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as line:
            line.request(method, path, body, headers or {})
            reply = line.getresponse()
            return reply.status, reply.read().decode(), reply.headers

    def get(self, path):
        status, text, _ = self.request("GET", path)
        assert status == 200, text
        return text

    def look(self, text, **more):
        body = json.dumps({"page": "test", "text": text, **more})
        status, reply, _ = self.request("POST", "/look", body)
        assert status == 200, reply
        return json.loads(reply)

    def start(self, text, tab="live", **more):
        reply = self.look(text, start=[tab], **more)
        assert not reply["problems"]
        return reply["started"][tab]

    def news(self, work):
        latest = {"state": "waiting", "version": 0}
        while latest["state"] in ("waiting", "working"):
            yield (latest := json.loads(self.get(f"/work/{work}/after/{latest['version']}")))

    def outcome(self, work):
        return list(self.news(work))[-1]


@contextmanager
def serving(scenario="pig", plugins=(), port=0):
    server = Server(str(scenario), port, plugins)
    thread = threading.Thread(target=server.answer)
    thread.start()
    try:
        yield Client(server.address)
    finally:
        server.should_exit = True
        thread.join()
