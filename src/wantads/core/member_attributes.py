"""Which of a member's attributes may choose ads.

An ordinary one may. Any other may only if the site's owner lists it, and one in a special category
of GDPR article 9 never may.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache

from wantads.core.errors import InputError

# Each ordinary attribute with its usual spellings. They include all that the click paper names.
_ORDINARY = re.compile(
    r"(user|member|home)?("
    r"age(group|range|band|bracket)?|birthyear|yearofbirth"
    r"|sex|gender"
    r"|city|town|location|address"
    r"|region|state|province|county|country(code)?"
    r"|education(level)?"
    r")"
)
# These are searched for in lower-case words without accents. A short one must be a whole word, so
# that "embrace" and "reunion" pass.
_SPECIAL_CATEGORIES = {
    "racial or ethnic origin": (
        r"eth?ni|etnia|racial|ancestry|skin ?(colou?r|tone)|indigenous|aborigin|hispanic"
        r"|\b(race|rasse|raza|caste|tribe|roma|latin[oax]|bame)\b"
    ),
    "political opinions": (
        r"politi|ideolog|partei|democrat|republican|\b(party|parti|partido|vot(e|ed|er|es|ing))\b"
    ),
    "religious or philosophical beliefs": (
        r"relig|faith|belief|[ck]onfession|denomination|church|mosque|synagogue|worship|world ?view"
        r"|philosoph|christian|catholic|protestant|muslim|islam|jewish|hindu|buddhis|atheis|halal"
        r"|kosher|\b(creed|sect|jew|sikh)\b"
    ),
    "trade union membership": r"trade ?union|union ?member|gewerkschaft|syndica|sindica|\bunion\b",
    "genetic or biometric data": (
        r"genetic|genom|genotyp|biometri|finger ?print|(face|voice) ?print|\b(dna|genes?)\b"
    ),
    "health": (
        r"health|medic|disab|diagnos|disease|illness|pregnan|allerg|diabet|cancer|depress|anxiety"
        r"|symptom|therap|vaccin|addict|autis|psychiatr|blood|handicap|impair|fertil|gesundheit"
        r"|krankheit|\b(hiv|bmi|adhd|mental|conditions?|smok(er|es|ing)|sante|salud)\b"
    ),
    "sex life or sexual orientation": (
        r"sexual|sexuel|sex ?life|orientation|lgbt|lesbian|queer|transgender|fetish"
        r"|attracted ?to|\b(gay|trans|kinks?)\b"
    ),
}


def usable_attributes(attributes: Mapping[str, str], listed: tuple[str, ...]) -> dict[str, str]:
    """Return those of a member's `attributes` that may choose ads, given the `listed` columns."""
    return {name: value for name, value in attributes.items() if is_usable(name, value, listed)}


@lru_cache(maxsize=50_000)  # members share most of their values
def is_usable(name: str, value: str, listed: tuple[str, ...]) -> bool:
    """Return whether the attribute `name` may choose ads when it has this `value`."""
    if _ORDINARY.fullmatch(_joined(name)):
        return True
    # A column with a harmless name, such as "segment", may still hold "catholic".
    is_listed = _joined(name) in map(_joined, listed)
    return is_listed and not _special_category(name) and not _special_category(value)


def check_listed_attributes(listed: Collection[str]) -> None:
    """Raise `InputError` if one of the `listed` columns is in a special category."""
    for name in listed:
        if category := _special_category(name):
            raise InputError(
                f"The column {name!r} may reveal {category}, which never chooses ads (GDPR "
                "article 9). Take it out of the setting member_attributes."
            )


def _special_category(text: str) -> str | None:
    words = " ".join(_words(text))
    return next(
        (name for name, sign in _SPECIAL_CATEGORIES.items() if re.search(sign, words)), None
    )


def _joined(name: str) -> str:
    """Make "Age group", "age_group" and "AgeGroup" the same."""
    return "".join(_words(name))


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
