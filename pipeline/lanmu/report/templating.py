"""The Jinja environment. Everything that a template prints is escaped."""

from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from lanmu.report.layout import percent, safe, shortened

FOLDER = Path(__file__).parent / "templates"


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "number": "{:,}".format}
    environment.filters["brief"] = lambda text, limit=80: shortened(safe(text), limit)
    environment.globals["own_file"] = lambda name: Markup((FOLDER / name).read_text("utf-8"))
    return environment.get_template(name)
