"""Drives a headless Chromium through its DevTools pipe, which opens no port."""

import json
import os
import select
import shutil
import subprocess

_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
]
# Chromium reads commands from descriptor 3 and answers on 4.
_WITH_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
_PATIENCE = 120


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Browser:
    def __init__(self, profile):
        flags = [*_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        command = ["sh", "-c", _WITH_PIPES, "sh", find_chromium(), *flags, "about:blank"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread, self._sent, self._session = b"", 0, {}
        self.events = []

    def __enter__(self):
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *error):
        with self._process:
            self._process.stdin.close()  # Chromium leaves when its pipe closes.
            try:
                self._process.wait(_PATIENCE)
            finally:
                self._process.kill()

    def call(self, method, **parameters):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._sent:
            pass
        return answer["result"]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.value(
            f"location.href == {path.as_uri()!r} && document.readyState == 'complete'"
        ):
            pass

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)[
            "result"
        ].get("value")

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).textContent")

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def happened(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], _PATIENCE)[0], "Chromium is silent"
            data = os.read(self._process.stdout.fileno(), 1 << 16)
            assert data, "Chromium has left"
            self._unread += data
        message, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(message)
        if "method" in message:
            self.events.append(message)
        return message
