"""A seat for a language model: prompts, replies, and the agent that joins them."""
