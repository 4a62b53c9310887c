"""Finding players who use each other's hidden cards. docs/collusion.md is its manual."""
