"""Golf."""
