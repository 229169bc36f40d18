"""What the console says of a page's reading, in the post review and in the playground."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from wantads.store.console_queries import ListedPost


class Findings(NamedTuple):
    """The parts of a `Reading` that are shown. The default is for a post that is not read yet."""

    classes: Sequence[str] = ()
    grounds: Sequence[str] = ()
    sentences: Sequence[Mapping[str, Any]] = ()  # those that were read
    length: int = 0  # of the whole page, in sentences

    @classmethod
    def of(cls, reading: Mapping[str, Any], length: int) -> Self:
        """Return the findings in a `reading` as a dict. An earlier release's has no classes."""
        classes, grounds = reading.get("classes", ()), reading.get("grounds", ())
        return cls(classes, grounds, reading["sentences"], length)

    @classmethod
    def of_post(cls, post: ListedPost | None) -> Self:
        """Return the findings that are stored with a `post`."""
        if post is None or post.reading is None:
            return cls()
        return cls.of(json.loads(post.reading), post.length or 0)
