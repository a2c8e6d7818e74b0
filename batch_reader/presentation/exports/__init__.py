"""Exports as files, and files as downloads."""
