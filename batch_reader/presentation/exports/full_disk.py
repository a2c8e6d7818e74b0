"""What to say when the temporary folder has no room for a workbook's parts."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def explaining_a_full_disk() -> Iterator[None]:
    """Raises an `OSError` that names the fix, also where XlsxWriter raises an error of its own."""
    from xlsxwriter.exceptions import FileCreateError

    try:
        yield
    except (FileCreateError, OSError) as error:
        cause = error if isinstance(error, OSError) else error.args[0]
        problem = f"The workbook cannot be put together: {cause.strerror}."
        raise OSError(cause.errno, f"{problem} Set TMPDIR to a folder with more room.") from error
