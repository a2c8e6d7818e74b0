"""Pure functions of text: loose matching, numbers, dates, and the fields of a report.

Stored text is hostile, so everything here takes time linear in its length.
"""
