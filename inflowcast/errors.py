"""The one kind of error that is the user's to mend."""


class InputError(ValueError):
    """A mistake in a file, a setting or a request. The message names the place and the remedy."""
