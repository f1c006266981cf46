"""One short script for each DVC stage: read the inputs, call the library, write the outputs."""

import sys
from collections.abc import Callable

from inflowcast.errors import InputError


def run(stage: Callable[..., None]) -> None:
    """Run a stage on the command's arguments; a user's mistake ends it with a message and exit code 2."""
    try:
        stage(*sys.argv[1:])
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
