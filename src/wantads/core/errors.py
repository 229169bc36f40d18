"""The errors that wantads raises on purpose. Each has a kind, a cause and its remedies."""

from wantads.core.remedies import Message, Remedy


class WantadsError(Exception):
    """The base of every error whose message is meant for the user.

    Args:
        cause: What went wrong, or a `Message` that has its remedies already.
        remedies: What the user can do about it.
        facts: The values that the remedies' wording needs.

    Attributes:
        kind: A stable name that programs can test.
        message: The cause and the remedies, which each interface words in its own way.
    """

    kind = "failed"

    def __init__(self, cause: str, *remedies: Remedy, **facts: object) -> None:
        self.message = cause if isinstance(cause, Message) else Message(cause, *remedies, **facts)
        super().__init__(self.message)


class InputError(WantadsError, ValueError):
    """A file, row or argument can't be used as given."""

    kind = "bad_input"


class NotFoundError(InputError):
    """The site has nothing under an id."""

    kind = "not_found"


class ModelError(WantadsError):
    """A network or a saved model is missing, damaged or from a newer release."""

    kind = "model_unusable"


class StoreError(WantadsError):
    """A database can't be read or written just now, and nothing was changed."""

    kind = "store_unavailable"
