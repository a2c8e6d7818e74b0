"""Numbers: `digits` reads one, `words` checks what stands around it, and `kind` compares them."""
