"""What the columns of a table mean, from the names that people and programs give them."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from .table import Dialect

_Q = r"(q|qz|qvalues?|momentumtransfer|scatteringvector|wavevector(transfer)?)"
_R = (
    r"(r|rq|rqz|ref|refl|reflectivity|reflectance|i|int|intensity|y|counts?|cps|data|rexp"
    r"|countsperincidentcount)"
)
_ERROR = r"(d|s|e|δ|σ|delta|sd|std|stdev|sig|sigma|err|errors?|unc|uncertainty)"
_WIDTH = rf"({_ERROR}|res|resolution|fwhm)"
ROLES = {
    "q": rf"{_Q}|x",
    "two_theta": r"(2|two)(theta|θ|th)|tth?",
    "theta": r"theta|θ|th|omega|om|ω|alphai?|αi?|angle|incidentangle",
    "r": _R,
    "log_r": rf"(log|log10|lg){_R}",
    "dr": rf"{_ERROR}(of|in)?{_R}|{_R}{_ERROR}|e|sd|std|sigma|σ|err|errors?|unc|uncertainty",
    "dq": rf"{_WIDTH}(of|in)?({_Q}|x)(q|qz)?|({_Q}|x){_WIDTH}|res|resolution|fwhm",
    "incident": r"incident(counts)?",
    "t": r"t|time|exposure|frame|seconds|minutes",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in ROLES.items()}
_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}"
_UNIT = (
    r"[\s_/,]+(in\s+)?(1/|inv|per[\s_]|fwhm|1?[\s_]?sigma|deg|rad|%|a\.u"
    r"|(nm|a|å|ang\w*|m)[\s^*_]*\{?\(?-1).*"
)
PER_NM = re.compile(r"(1\s*/|inv\w*[\s_]|per[\s_])\s*(nm|nanomet)|nm[\s^*_]*[{(]?-1|/\s*nm\b")


@dataclass(frozen=True)
class Heading:
    """A column's role (None if it is not one that we read), and all that is said of it."""

    role: str | None
    text: str = ""


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").casefold()


def heading(text: str) -> Heading:
    plain = normalised(text).strip("# \"'")
    without_unit = re.sub(_UNIT, "", re.sub(_BRACKETS, "", plain))
    # "error(I)" and "log10(R)" mean what the brackets hold; "Q (1/A)" does not.
    for name in (re.sub(_UNIT, "", plain), without_unit):
        letters = re.sub(r"[\W_]", "", name)
        for role, pattern in _PATTERNS.items():
            if pattern.fullmatch(letters):
                return Heading(role, plain)
    return Heading(None, plain)


def headings_in(line: str, width: int, dialect: Dialect) -> list[Heading] | None:
    """The line as names for `width` columns, or for all but a first column of row numbers."""
    if len(line) > 200 * width:
        return None
    for names in _ways_to_split(line, dialect):
        for padded in (names, ["", *names], [*names, ""]):
            found = [heading(name) for name in padded]
            if len(padded) == width and sum(h.role is not None for h in found) >= min(2, width - 1):
                return found
    return None


def _ways_to_split(line: str, dialect: Dialect) -> Iterator[list[str]]:
    line = re.sub(r"^\W*columns?\b\"?\s*[:=]?", "", line, flags=re.IGNORECASE).lstrip("#%!/* ")
    if line.lstrip().startswith('["'):
        try:
            yield [str(name or "") for name in json.loads(line)]
        except (ValueError, RecursionError):
            return
    if dialect.separator:
        yield dialect.cells(line)
    line = line.strip()
    yield re.findall(rf"(?:{_BRACKETS}|[^\t,;|])+", line)
    yield re.split(r"\s{2,}|\t", line)
    yield re.findall(rf"(?:2 (?=th|θ))?(?:\s*(?:{_BRACKETS})|\s/\s|\S)+", line, re.IGNORECASE)


def find_headings(preamble: list[str], width: int, dialect: Dialect) -> list[Heading] | None:
    """The lowest line that names the columns, with any row of units below it joined in."""
    for index in range(len(preamble) - 1, max(-1, len(preamble) - 6), -1):
        found = headings_in(preamble[index], width, dialect)
        if found:
            for line in preamble[index + 1 :]:
                below = re.sub(r"^\W*units?\b\"?\s*[:=]?", "", line, flags=re.IGNORECASE)
                units = next((u for u in _ways_to_split(below, dialect) if len(u) == width), None)
                if units:
                    pairs = zip(found, units, strict=True)
                    found = [Heading(h.role, f"{h.text} {normalised(unit)}") for h, unit in pairs]
            return found
    return None
