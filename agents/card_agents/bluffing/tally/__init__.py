"""Summing judged decisions into the tables of a report."""
