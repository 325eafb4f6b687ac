"""Bring the Chinese catalogue up to date with the code, and compile it.

    python scripts/translate.py

It lists the messages that still need a translation. Add those to lanmu.po, and run it again.
"""

import io
import sys

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_dir

from lanmu.base.messages import CATALOGUES, DOMAIN
from lanmu.base.source import PACKAGE

PO_FILE = CATALOGUES / "zh" / "LC_MESSAGES" / f"{DOMAIN}.po"
MO_FILE = PO_FILE.with_suffix(".mo")
SOURCES = [("**.py", "python"), ("**.html", "jinja2"), ("**.svg", "jinja2")]
# The functions that take a message first, or a singular and a plural
KEYWORDS: dict[str, tuple[int, ...] | None] = {
    **dict.fromkeys(
        (
            "tr",
            "later",
            "LanmuError",
            "DamagedCache",
            "FileInTheWay",
            "OversizedArchive",
            "UnreadableText",
            "_error",
        )
    ),
    "declare": (4,),  # its help
    **dict.fromkeys(("trn", "later_plural"), (1, 2)),
}


def updated_catalogue() -> Catalog:
    """Every message of the code, with the translation that the .po file has for it."""
    with PO_FILE.open("rb") as file:
        catalogue = pofile.read_po(file)
    template = Catalog(creation_date=catalogue.creation_date)
    options = {pattern: {"silent": "false"} for pattern, _ in SOURCES}
    for path, _, message, _, _ in extract_from_dir(PACKAGE, SOURCES, options, KEYWORDS):
        template.add(message, locations=[(path, 0)])
    catalogue.update(template, no_fuzzy_matching=True)
    return catalogue


def untranslated(catalogue: Catalog) -> list[object]:
    return [
        message.id
        for message in catalogue
        if message.id and (message.fuzzy or not "".join(message.string or ""))
    ]


def compiled(catalogue: Catalog) -> bytes:
    mofile.write_mo(file := io.BytesIO(), catalogue)
    return file.getvalue()


def main() -> None:
    catalogue = updated_catalogue()
    for message in catalogue:
        message.flags.discard("python-format")  # "95% interval" is no format.
    with PO_FILE.open("wb") as file:
        pofile.write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)
    MO_FILE.write_bytes(compiled(catalogue))
    for text in (missing := untranslated(catalogue)):
        print(repr(text))
    sys.exit(f"These {len(missing)} messages need a translation." if missing else 0)


if __name__ == "__main__":
    main()
