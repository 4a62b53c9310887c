"""The agents of Golf."""
