"""Showing a report: as text, as files, and as a page with plots."""
