"""What a cell's text means, and how to write text so that it reads back the same."""

import re
import unicodedata

MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "?")  # in a column of numbers
NO_NUMBER = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A")  # among numbers, even those that are labels
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_SPELT_AS_A_FLOAT = re.compile(r"[-+]?\d+([.,]\d*(e[-+]?\d+)?|e[-+]\d+)", re.ASCII | re.IGNORECASE)
_DATE_OR_TIME = re.compile(r"\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d|\d\d?:\d\d|\d{4}-\d\d$")
_AMOUNT = re.compile(r"[-+−(]?[$€£¥]?\d[\d.,\s']*[-)]?\s?[^\d\s]{0,5}")
_FILE_NAME = re.compile(r".+\.[A-Za-z][A-Za-z0-9]{1,3}")
_FORMULA = re.compile(r"[-=+@]")
_SIGNED_AMOUNT = re.compile(r"[-+][\d.,]+")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_whole(text: str) -> bool:
    """Of text that was `cleaned`."""
    return text.removeprefix("-").isdecimal()


def is_amount(text: str) -> bool:
    """A number, or one with a unit, brackets or grouped digits, which is refused as a value."""
    return is_number(text) or bool(_AMOUNT.fullmatch(text))


def is_date(text: str) -> bool:
    """A time of day counts too."""
    return bool(_DATE_OR_TIME.match(text))


def is_file_name(text: str) -> bool:
    return bool(_FILE_NAME.fullmatch(text))


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name).lower()


def composed(text: str) -> str:
    """With each accent joined to its letter. macOS stores them apart."""
    joined = unicodedata.normalize("NFC", text)
    return joined if len(joined) < len(text) else text


def folded(label: str) -> str:
    """The same for `One.` and `one`, which may be two spellings of a class; not for `A` and `a`."""
    normal = unicodedata.normalize("NFKC", label)
    return normal.casefold().rstrip(".") if len(normal.rstrip(".")) > 1 else normal


def cleaned(text: str) -> str:
    """`6.0000` and ` 6` are `6`. Text that `guarded` wrote comes back exactly."""
    if text.startswith("'") and _needs_a_guard(text[1:]):
        return text[1:]
    return _tidied(text)


def guarded(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would run the text or reading would change it."""
    return f"'{text}" if _needs_a_guard(text) else text


def inert(text: str) -> str:
    """With an apostrophe in front only if a spreadsheet would run the text."""
    is_formula = _FORMULA.match(text) and len(text) > 1 and not _SIGNED_AMOUNT.fullmatch(text)
    return f"'{text}" if is_formula else text


def _needs_a_guard(text: str) -> bool:
    bare = text.lstrip("'")
    is_formula = _FORMULA.match(bare) and not _NEGATIVE_NUMBER.fullmatch(text)
    return bool(is_formula) or bare in NO_NUMBER or _tidied(bare) != bare


def _tidied(text: str) -> str:
    text = composed(text.strip())
    if _SPELT_AS_A_FLOAT.fullmatch(text):
        number = float(text.replace(",", "."))
        if number.is_integer():
            return str(int(number))
    return text
