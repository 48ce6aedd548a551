"""Scenario values as people write them, and the base of every scenario model."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    Tag,
    model_validator,
)

from dicenight.basics.errors import UnreadableError
from dicenight.basics.limits import LONGEST_SECONDS

LONGEST_NAME = 100

_DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[, ]\d{3})+")
_CLOCK_TIME = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):([0-5]\d(?:\.\d+)?)")
_TIME_PART = re.compile(r"(\d+(?:\.\d*)?|\.\d+) ?([a-z]+) ?")
_SECONDS_IN = {
    spelling: Decimal(seconds)
    for seconds, spellings in {
        "0.001": "ms millisecond milliseconds",
        "1": "s sec secs second seconds",
        "60": "m min mins minute minutes",
        "3600": "h hr hrs hour hours",
    }.items()
    for spelling in spellings.split()
}
_LONGEST_NUMBER = 100

_LONGEST_CURRENCY = 8
_LETTERS = r"[^\W\d_]"
# Such as $, R$, EUR or kr. It also matches marks of no currency, which `split_amount` rejects.
_MARK = rf"{_LETTERS}{{0,2}}[^\w\s.,%+-]|{_LETTERS}{{2,3}}"
_MARKED_AMOUNT = re.compile(rf"({_MARK})? ?([\d.,_ eE+-]*[\d.]) ?({_MARK})?")
_CURRENCY_NAME = re.compile("[A-Z]{3}|kr|zł|Kč")
_SYMBOLS = {"USD": "$", "CAD": "$", "AUD": "$", "NZD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}

# The ways to write a `Switch`.
ON = (True, "yes", "on", "true")
OFF = (False, "none", "no", "off", "false")

# Marks a block that `extends` does not merge key by key: half of one over another means neither.
REPLACED_WHOLE = object()


@dataclass(frozen=True)
class UnknownKey:
    """Stands in for the value of an unknown key, so that its error can name the valid keys."""

    choices: tuple[str, ...]


class Model(BaseModel):
    """A block of a scenario: it cannot change, and it refuses keys that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _mark_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict) or cls.model_config["extra"] != "forbid":
            return data
        keys = tuple(field.alias or name for name, field in cls.model_fields.items())
        return {key: value if key in keys else UnknownKey(keys) for key, value in data.items()}


@dataclass(frozen=True)
class InUnit:
    """An annotation, put after a number's reader, that declares its unit to the schema."""

    unit: Literal["s", "%"]

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return handler(schema) | {"unit": self.unit}


@dataclass(frozen=True, eq=False)
class Switch:
    """An annotation that reads any of `spellings` as `meaning`, and declares them to the schema."""

    spellings: tuple[str | bool | None, ...]
    meaning: object

    def read(self, value: Any) -> Any:
        is_word = isinstance(value, str | bool | None)
        return self.meaning if is_word and read_word(value) in self.spellings else value

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return BeforeValidator(self.read).__get_pydantic_core_schema__(source, handler)

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        found = handler(schema)
        return found | {"switch": [*found.get("switch", ()), *self.spellings]}


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, dict | list | tuple):
        return "a block of keys" if isinstance(value, dict) else "a list"
    return "an empty value" if value is None else repr(str(value)[:40])


def _decimal(value: Any, expected: str) -> Decimal:
    scalar = not isinstance(value, bool | dict | list | tuple)
    text = str(value).strip().replace("_", "") if scalar else ""
    if re.fullmatch(r"[+-]?\d+,\d+", text):
        raise UnreadableError(
            f"the comma in {text} could mark decimals or thousands; "
            f"write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    if len(text) > _LONGEST_NUMBER or not re.fullmatch(_DECIMAL, text):
        raise UnreadableError(f"expected {expected}, not {shown(value)}")
    return Decimal(text)


def read_number(value: Any, expected: str = "a number") -> float:
    number = float(_decimal(value, expected))
    if not math.isfinite(number):
        raise ValueError(f"{shown(value)} is too large")
    return number


def read_whole(value: Any) -> int:
    """Read 100000, 1e5, 100_000 or 100,000."""
    if isinstance(value, str) and _THOUSANDS.fullmatch(value.strip()):
        value = re.sub("[, ]", "", value)
    if isinstance(value, str) and "," in value:  # no hint may offer a decimal point here
        raise UnreadableError(f"expected a whole number, not {shown(value)}")
    number = _decimal(value, "a whole number")
    if number != number.to_integral_value():
        raise UnreadableError(f"expected a whole number, not {shown(value)}")
    return int(number)


def read_duration(value: Any) -> float:
    """Read 90, 90s, 1.5 min, 1 min 30 s or 1:30 as seconds."""
    text = value.strip().lower() if isinstance(value, str) and len(value) < _LONGEST_NUMBER else ""
    if clock := _CLOCK_TIME.fullmatch(text):
        hours, minutes, seconds = (Decimal(part or 0) for part in clock.groups())
        return float(hours * 3600 + minutes * 60 + seconds)
    parts = _TIME_PART.findall(text)
    if parts and not _TIME_PART.sub("", text) and all(unit in _SECONDS_IN for _, unit in parts):
        return float(sum(Decimal(amount) * _SECONDS_IN[unit] for amount, unit in parts))
    return read_number(value, "a duration such as 90, 90s, 2 min or 1:30")


def read_name(value: Any) -> str:
    if value is None or isinstance(value, dict | list | tuple):
        raise UnreadableError(f"expected a name, not {shown(value)}")
    name = unicodedata.normalize("NFC", " ".join(str(value).split()))
    if not 0 < len(name) <= LONGEST_NAME:
        raise ValueError(f"a name has 1 to {LONGEST_NAME} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError(f"the name {name!r} holds a control character")
    return name


def read_word(value: Any) -> Any:
    """Read `Finish Turn` or `finish-turn` as `finish_turn`."""
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def read_none(value: Any) -> Any:
    """Read `none`, `no` and `off` as a rule that is not in use."""
    return OrNone.read(value)


def one_of(form_of: Callable[[Any], str], **forms: Any) -> Any:
    """A value with several forms. Only the form that `form_of` names is tried, and reported on."""
    tagged = [Annotated[form, Tag(f"<{name}>")] for name, form in forms.items()]
    union = tagged[0]
    for form in tagged[1:]:
        union = union | form
    return Annotated[union, Discriminator(lambda value: f"<{form_of(value)}>")]


Whole = Annotated[int, BeforeValidator(read_whole)]
Number = Annotated[float, BeforeValidator(read_number)]
Duration = Annotated[
    float, Field(ge=0, le=LONGEST_SECONDS), BeforeValidator(read_duration), InUnit("s")
]
Name = Annotated[str, BeforeValidator(read_name)]
AnySpelling = BeforeValidator(read_word)
OrNone = Switch(OFF, None)
# `yes`, or a key with no value, switches on a block with all its defaults.
OrYes = Switch(ON, {})
OrEmpty = Switch((None,), {})


def _is_symbol(mark: str) -> bool:
    return unicodedata.category(mark[-1]) == "Sc"


def split_amount(value: Any) -> tuple[Any, str]:
    """`$25` as 25 and $, and `25 EUR` as 25 and EUR. Anything else is left as it is."""
    found = _MARKED_AMOUNT.fullmatch(" ".join(value.split())) if isinstance(value, str) else None
    if not found or (found[1] and found[3] and found[1] != found[3]):
        return value, ""
    mark = found[1] or found[3]
    is_currency = mark and (_is_symbol(mark) or _CURRENCY_NAME.fullmatch(mark))
    return (found[2], mark) if is_currency else (value, "")


def read_money(value: Any) -> float:
    return read_number(split_amount(value)[0], "an amount such as 25 or $25")


def _check_currency(name: str) -> str:
    if len(name) > _LONGEST_CURRENCY or any(character.isdigit() for character in name):
        raise ValueError(f"expected a symbol or a short name, such as $ or EUR, not {shown(name)}")
    return name


def are_one_currency(one: str, other: str) -> bool:
    """Whether two marks may mean the same, as $ and CAD may. An unknown name fits any symbol."""
    if _is_symbol(one) == _is_symbol(other):
        return one.casefold() == other.casefold() or ("$" in (one, other) and one[-1] == other[-1])
    name, symbol = sorted((one, other), key=_is_symbol)
    return _SYMBOLS.get(name.upper(), symbol[-1]) == symbol[-1]


def with_currency(number: str, currency: str) -> str:
    """A symbol goes before the digits, and a name after them."""
    if currency[:1].isalpha() and not _is_symbol(currency):
        return f"{number} {currency}"
    return f"-{currency}{number[1:]}" if number.startswith("-") else currency + number


def money_text(amount: float, currency: str) -> str:
    return with_currency(f"{amount:z,.2f}".removesuffix(".00"), currency)


Money = Annotated[float, Field(ge=0, le=1e9), BeforeValidator(read_money)]
Currency = Annotated[Name, AfterValidator(_check_currency)]
