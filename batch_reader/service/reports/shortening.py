"""Shortening a stored text for display."""


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def abridge(text: str, length: int) -> str:
    """Cut from the middle, since an error often names its cause at the end."""
    if len(text) <= length:
        return text
    if length < 1:
        return ""
    tail = (length - 1) // 3
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
