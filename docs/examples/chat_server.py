"""A model behind an OpenAI-compatible server plays, and talks at the table of Fifty-Two.

Set OPENAI_BASE_URL, such as http://localhost:8000/v1, and OPENAI_MODEL. If the server needs a key,
set OPENAI_API_KEY too. Then run this in the folder of this file:

    card-envs eval FiftyTwoBluff-v0 --agent chat_server:agent --games 100 --record games.jsonl
"""

import json
import os
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import card_agents

URL = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
MODEL = os.environ["OPENAI_MODEL"]
PAUSES = [1, 5, 30]  # In seconds, before each new try at a busy server.


def send(prompt: str) -> str:
    body = {"model": MODEL, "messages": [{"role": "user", "content": prompt}]}
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(URL, json.dumps(body).encode(), headers)
    if key := os.environ.get("OPENAI_API_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with urllib.request.urlopen(request, timeout=600) as response:
        return json.load(response)["choices"][0]["message"]["content"]


def ask(prompt: str) -> str:
    """A failure must be an error. As an empty reply, it would count against the model."""
    for pause in PAUSES:
        try:
            return send(prompt)
        except urllib.error.HTTPError as error:
            if error.code != 429 and error.code < 500:
                raise
            error.close()
            time.sleep(pause)
    return send(prompt)


def complete(prompts: list[str]) -> list[str]:
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(ask, prompts))


agent = card_agents.TextAgent(complete, talk=True, name=MODEL)
