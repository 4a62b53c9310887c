# The site's navigation. Every page needs a line here.
root: README
subtrees:
  - caption: Start here
    entries:
      - file: docs/tutorial
      - file: docs/watching
  - caption: Games
    entries:
      - file: docs/solitaires
        entries:
          - file: docs/games/klondike
          - file: docs/games/freecell
          - file: docs/games/golf
          - file: docs/games/la-belle-lucie
      - file: docs/tables
        entries:
          - file: docs/games/go-fish
          - file: docs/games/fifty-two
          - file: docs/games/fan-tan
      - file: docs/batch
      - file: docs/memory
      - file: docs/starts
      - file: docs/adding-a-game
  - caption: Train an agent
    entries:
      - file: docs/training
      - file: docs/methods
      - file: docs/other-learners
      - file: docs/sweeps
      - file: docs/agents
      - file: docs/own-agents
      - file: docs/evaluation
        entries:
          - file: docs/coverage
      - file: docs/solvers
  - caption: Exploit and rank
    entries:
      - file: docs/exploiting
      - file: docs/ranking
      - file: docs/collusion
  - caption: Benchmark an algorithm
    entries:
      - file: docs/benchmark
      - file: docs/results
      - file: docs/speed
      - file: docs/comparison
  - caption: Study bluffing
    entries:
      - file: docs/bluffing
      - file: docs/text-agents
      - file: docs/grades
      - file: docs/right-play
      - file: docs/bluffing-study
  - caption: Reference
    entries:
      - file: docs/glossary
      - file: docs/api
      - file: docs/reference/card_envs
      - file: docs/reference/kit
      - file: docs/reference/card_agents
  - caption: The project
    entries:
      - file: CONTRIBUTING
      - file: docs/architecture
      - file: CHANGELOG
