"""`python -m card_agents` is the `card-envs` command."""

import sys

from card_agents.cli import main

if __name__ == "__main__":
    sys.exit(main())
