"""Statistics: every interval that the project reports, and the test for heavy tails."""
