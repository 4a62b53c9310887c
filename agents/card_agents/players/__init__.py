"""The named agents. `players/<game>/<name>.py` holds one, as its class `Player`.

A module whose name starts with an underscore is shared code, not an agent.
"""
