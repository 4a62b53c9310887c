"""The benchmark suite: fixed tasks, one score across them, and a paper's tables and figures."""
