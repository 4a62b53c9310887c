"""A small instruction-tuned model from the Hugging Face hub plays Fifty-Two.

It needs `pip install torch transformers`, and downloads about 1 GB when it first runs:

    python docs/examples/hub_model.py
"""

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import card_agents

MODEL = "google/flan-t5-base"
# This model was trained on short inputs. So it gets no rules, no history and one question.
TEMPLATE = """\
You are {player} in a game of poker. Which move do you make?
{view}
Legal moves: {moves}"""

tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)


def complete(prompts: list[str]) -> list[str]:
    inputs = tokenizer(prompts, return_tensors="pt", padding=True)
    with torch.inference_mode():
        outputs = model.generate(**inputs, max_new_tokens=16)
    return tokenizer.batch_decode(outputs, skip_special_tokens=True)


agent = card_agents.TextAgent(complete, TEMPLATE, name=MODEL)

if __name__ == "__main__":
    result = card_agents.evaluate(agent, "FiftyTwoBluff-v0", 100, opponents="equilibrium")
    figures = result.summary()
    low, high = figures["mean_return_interval"]
    print(f"{result.mean_return:.1f} antes per game ({low:.1f} to {high:.1f}), in 100 games")
    print(f"{figures['unclear_share']:.1%} of {figures['text_decisions']} decisions were unclear")
