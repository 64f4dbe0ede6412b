"""Findings as terminal text, JSON, SARIF, GitHub annotations, Markdown and HTML."""
