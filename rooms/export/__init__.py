"""Writes a log as a web page, Markdown, CSV, an SVG plot or a transcript."""
