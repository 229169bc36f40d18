"""The options of the blogger paper's methods. The help is built from them, so imports are light."""

from collections.abc import Iterable
from dataclasses import dataclass

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.core.remedies import Remedy

EXPANSIONS = ("wordnet", "encyclopedia", "cooccurrence")


@dataclass(frozen=True, kw_only=True)
class PaperOptions:
    """Where the SVMs and the sources of related terms are. See `Matcher.match` for each field."""

    classifiers: PathLike | None = None
    expand: Iterable[str] | None = None
    encyclopedia: PathLike | None = None
    corpus: PathLike | None = None

    def expansions(self) -> list[str]:
        """Return the expansions to use: by default, every one that has its source.

        Raises:
            InputError: An expansion is unknown, or was named without its source.
        """
        if self.expand is None:
            return [name for name in EXPANSIONS if name != "encyclopedia" or self.encyclopedia]
        typed = self.expand if isinstance(self.expand, str) else ",".join(self.expand)
        names = set(typed.lower().replace("-", "").replace(",", " ").split()) - {"none"}
        if unknown := names - set(EXPANSIONS):
            choices = ", ".join(EXPANSIONS)
            raise InputError(f"There is no expansion {min(unknown)!r}. Choose {choices} or none.")
        if "encyclopedia" in names and not self.encyclopedia:
            cause = "Expanding by encyclopedia needs articles."
            raise InputError(cause, Remedy.GIVE_OPTION, option="encyclopedia")
        return [name for name in EXPANSIONS if name in names]
