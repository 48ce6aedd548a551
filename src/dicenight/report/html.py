"""Fills in the templates. Every value is escaped unless a template says otherwise."""

from functools import cache
from typing import Any

import jinja2


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("dicenight.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def render(template: str, **values: Any) -> str:
    if report := values.get("report") or values.get("telling"):  # Superseded by `report`.
        values |= {"report": report, "telling": report}
    return _templates().get_template(template).render(values)
