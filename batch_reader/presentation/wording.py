"""The words that pages and commands use for the service's values."""

_WORDS = {
    "does_not_hold": "does not hold",
    "unverified": "UNVERIFIED",
    "no_criteria": "no criteria",
}


def words(name: str) -> str:
    """The host's words for an outcome. A status stays as stored."""
    return _WORDS.get(name, name)


def rounded(number: float) -> float:
    """For the eye: two decimals, or four digits of a small number. JSON and files have them all."""
    shown = round(number, 2) if abs(number) >= 10 else float(f"{number:.4g}")
    return int(shown) if shown == int(shown) else shown
