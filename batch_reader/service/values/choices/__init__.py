"""Choices: `reading` cuts the remark off one, `scales` orders them, and `kind` compares them."""
