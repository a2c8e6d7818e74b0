"""Plain text: comparing it loosely, finding a phrase in it, and making it fit to show.

Stored text is hostile, so everything here takes time linear in its length.
"""
