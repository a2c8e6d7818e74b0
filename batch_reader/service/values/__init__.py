"""The kinds of value. Each says, once, how its values are read, compared, sorted and grouped."""
