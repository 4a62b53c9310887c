"""Weights, checkpoints and forward passes. Nothing here trains, or imports torch unasked."""
