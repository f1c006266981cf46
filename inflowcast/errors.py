"""The one kind of error that is the user's to mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A mistake in a file, a setting or a request. The message names the place and the remedy."""


@contextmanager
def about(file: object) -> Iterator[None]:
    """Put any mistake found inside the block down to this file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
