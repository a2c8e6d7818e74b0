"""Files as the source: a batch's results, loaded into a temporary database like the host's.

The service reads that database as it reads DeerFlow's, and knows nothing of files.
"""
