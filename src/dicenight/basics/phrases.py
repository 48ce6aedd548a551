"""Small pieces of English, for refusals and reports alike."""

import re
from collections.abc import Sequence


def listed(parts: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def quoted(text: str) -> str:
    return f"“{text}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_article(text: str) -> str:
    """By its first sound, as far as spelling shows it: an own goal, an 11% chance, a unit."""
    vowel = re.match(r"(?i)[aeio]|u(?!ni|s[eu])|hour|8|1[18](?!\d)", text)
    return f"{'an' if vowel else 'a'} {text}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
