"""Exports as the source: `.jsonl` files, loaded into a temporary database like the host's.

The service reads that database as it reads DeerFlow's, and knows nothing of files.
"""
