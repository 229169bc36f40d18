"""Errors whose message is meant for the user, and says what to do next."""


class WantadsError(Exception):
    """Base of every error that wantads raises on purpose."""


class InputError(WantadsError, ValueError):
    """A file, row or argument can't be used as given."""


class ModelError(WantadsError):
    """A network or a saved model is missing, damaged or from a newer release."""


class NotFoundError(InputError):
    """The site has nothing under an id."""


class StoreError(WantadsError):
    """A database can't be read or written just now, and nothing was changed."""
