"""One item: whole for people, and as a document in windows for agents."""
