"""The Jinja environment. Everything that a template prints is escaped."""

import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from lanmu.base.messages import language, tr, trn
from lanmu.report import charts
from lanmu.report.layout import percent, safe, shortened, width
from lanmu.tagger import prepared

FOLDER = Path(__file__).parent / "templates"


def _with_code(text: str) -> Markup:
    """What stands between backticks becomes <code>."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def environment(*other_folders: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([FOLDER, *other_folders])
    result = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Compiling takes a tenth of a second.
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(prepared.folder())),
    )
    result.filters |= {"percent": percent, "number": "{:,}".format, "code": _with_code, "columns": width}
    result.filters["brief"] = lambda text, limit=80: shortened(safe(text), limit)
    result.globals |= {"tr": tr, "trn": trn, "language": language, "frame": charts}
    result.globals["own_file"] = lambda name: Markup(loader.get_source(result, name)[0])
    return result


def template(name: str) -> jinja2.Template:
    return environment().get_template(name)
