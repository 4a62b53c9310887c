"""What several games' agents have in common."""
