"""The manual's two examples of a text agent."""

import json
import runpy
import threading
import urllib.error
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from card_agents import evaluate
from tests.docs.pages import ROOT
from tests.text.models import any_move

EXAMPLES = ROOT / "docs" / "examples"


class StandIn(BaseHTTPRequestHandler):
    """Answers as OpenAI's chat completions do, once it has given the server's `failures`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.failures:
            self.send_error(self.server.failures.pop())
            return
        self.server.requests.append((self.path, self.headers["Authorization"], body["model"]))
        message = {"role": "assistant", "content": any_move(body["messages"][0]["content"])}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.failures = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("OPENAI_MODEL", "small")
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_a_model_behind_a_busy_server_plays_and_a_refusal_is_an_error(server):
    example = runpy.run_path(str(EXAMPLES / "chat_server.py"))
    example["PAUSES"][:] = [0, 0]
    server.failures = [429]
    figures = evaluate(example["agent"], "FiftyTwoBluff-v0", 8).summary()
    assert figures["unclear_share"] == 0 and not server.failures
    asked = ("/v1/chat/completions", "Bearer key", "small")
    assert server.requests == [asked] * figures["text_decisions"]
    server.failures = [401]
    with pytest.raises(urllib.error.HTTPError, match="401"):
        example["complete"](["Legal moves: fold, stay"])


@pytest.mark.slow
def test_a_model_from_the_hub_plays():
    pytest.importorskip("transformers", reason="only this example needs transformers")
    agent = runpy.run_path(str(EXAMPLES / "hub_model.py"))["agent"]
    figures = evaluate(agent, "FiftyTwoBluff-v0", 8, opponents="tight").summary()
    assert figures["unclear"] < figures["text_decisions"]
