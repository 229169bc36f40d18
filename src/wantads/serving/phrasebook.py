"""A site's words for its readers in each language, prepared once so that a decision only looks."""

from collections.abc import Iterable, Mapping

from wantads.auction.viewer_reasons import ViewerReason
from wantads.core.settings import DEFAULT_SITE_NAME, Settings
from wantads.core.tag_words import language_tag, shipped_words
from wantads.serving.decision_messages import TagWords
from wantads.text.languages import ENGLISH

RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "ks", "ps", "sd", "ug", "ur", "yi"})
_WITHOUT_SPACES = frozenset({"ja", "yue", "zh"})


class Phrases:
    """All the `words` of one `language`.

    Attributes:
        tag_words: Those that are sent with a decision.
        site_name: The advertiser of a house ad that names none.
    """

    def __init__(self, language: str, words: Mapping[str, str]) -> None:
        code = language.partition("-")[0]
        self.tag_words = TagWords(
            language=language,
            direction="rtl" if code in RIGHT_TO_LEFT else "ltr",
            ad=words["ad"],
            paid_for_by=words["paid_for_by"],
            why_this_ad=words["why_this_ad"],
        )
        self.site_name = words["site_name"]
        self._sentences = {reason: words[reason] for reason in ViewerReason}
        self._separator = "" if code in _WITHOUT_SPACES else " "

    def why(self, reasons: Iterable[ViewerReason]) -> str:
        """Return the answer to "Why this ad?" that gives these `reasons`."""
        return self._separator.join([self._sentences[reason] for reason in reasons])


class Phrasebook:
    """The shipped words, with the replacements in one version of a site's `settings`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._by_language = {
            language: Phrases(language, _words_in(language, settings))
            for language in shipped_words().keys() | settings.words.keys()
        }
        self.english = self._by_language[ENGLISH]

    def find(self, language: str) -> Phrases | None:
        """Return the phrases of a `language` such as ``pt-BR``, or else of ``pt``, or else None."""
        language = language_tag(language)
        while language and language not in self._by_language:
            language = language.rpartition("-")[0]
        return self._by_language.get(language)


def _words_in(language: str, settings: Settings) -> dict[str, str]:
    """Return every word of a `language`. A region's words fall back on its language's."""
    shipped, parts = shipped_words(), language.split("-")
    base = parts[0] if parts[0] in shipped else ENGLISH
    words = dict(shipped[base])
    if settings.name != DEFAULT_SITE_NAME:
        words["site_name"] = settings.name
    words |= settings.words.get(base, {})
    for length in range(1, len(parts) + 1):
        words |= settings.words.get("-".join(parts[:length]), {})
    return words
