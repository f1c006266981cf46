"""Pages from the templates."""

import base64
from typing import Any

import jinja2


def inline(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def render(template: str, **values: Any) -> str:
    """Every value is escaped, so that a user's text stays text."""
    loader = jinja2.PackageLoader("inflowcast.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.get_template(template).render(inline=inline, **values)
