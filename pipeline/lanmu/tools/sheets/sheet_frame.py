"""Making room for new columns in all of a sheet's XML but its rows: its size, widths, filter and tables."""

import re
from dataclasses import dataclass
from xml.dom import minidom
from xml.sax.saxutils import escape

from lanmu.corpus.tables.xlsx_package import column_letters, column_number
from lanmu.tools.sheets.answers import COLUMN_WIDTH, CORRECTION

MAX_LIST_LENGTH = 255  # of a drop-down list that is written inside its rule
# Excel insists on the order of a sheet's elements. These come before dataValidations.
_BEFORE_VALIDATIONS = {
    "sheetData", "sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios", "autoFilter",
    "sortState", "dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr",
    "conditionalFormatting",
}  # fmt: skip
_RANGE = re.compile(r"([A-Z]+)([0-9]+):([A-Z]+)([0-9]+)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class NewColumns:
    """Rows and columns are counted from 1."""

    first: int
    count: int
    top: int
    bottom: int
    header: list[str] | None

    @property
    def last(self) -> int:
        return self.first + self.count - 1


def xml_text(text: str) -> str:
    """Excel has an escape of its own for the characters that XML lacks."""
    return escape(_NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text))


def _children(parent: minidom.Element, *names: str) -> list[minidom.Element]:
    return [
        child
        for child in parent.childNodes
        if isinstance(child, minidom.Element) and child.localName in names
    ]


def _add(
    parent: minidom.Element, name: str, /, before: minidom.Node | None = None, **attributes: object
) -> minidom.Element:
    assert parent.ownerDocument
    child = parent.ownerDocument.createElementNS(
        parent.namespaceURI, f"{parent.prefix}:{name}" if parent.prefix else name
    )
    for attribute, value in attributes.items():
        child.setAttribute(attribute, str(value))
    parent.insertBefore(child, before)  # type: ignore[arg-type]
    return child


def _root(document: minidom.Document) -> minidom.Element:
    assert document.documentElement
    return document.documentElement


def _widen(element: minidom.Element, place: NewColumns) -> None:
    if match := _RANGE.fullmatch(element.getAttribute("ref")):
        right = max(column_number(match[3].encode()), place.last)
        element.setAttribute("ref", f"{match[1]}{match[2]}:{column_letters(right)}{match[4]}")


def merged_width(frame: minidom.Document, top: int) -> int:
    """The last column that a merged cell reaches, from this row down."""
    ranges = (
        _RANGE.fullmatch(cell.getAttribute("ref")) for cell in frame.getElementsByTagNameNS("*", "mergeCell")
    )
    return max(
        (column_number(match[3].encode()) for match in ranges if match and int(match[4]) >= top), default=0
    )


def extend_frame(frame: minidom.Document, place: NewColumns, choices: list[str]) -> tuple[bytes, str, bytes]:
    """The XML before the rows, the prefix of its elements' names, and the XML after the rows."""
    sheet = _root(frame)
    (rows,) = _children(sheet, "sheetData")
    for size in _children(sheet, "dimension"):
        size.setAttribute("ref", size.getAttribute("ref") if ":" in size.getAttribute("ref") else "A1:A1")
        _widen(size, place)
    # A filter that stopped short of the new columns would sort the rows away from their answers.
    for own_filter in _children(sheet, "autoFilter"):
        _widen(own_filter, place)
    _set_widths(sheet, rows, place)
    _add_drop_down(sheet, place, choices)
    rows.appendChild(frame.createComment("lanmu's rows"))
    head, _, tail = frame.toxml("UTF-8", standalone=True).partition(b"<!--lanmu's rows-->")
    return head, f"{sheet.prefix}:" if sheet.prefix else "", tail


def _set_widths(sheet: minidom.Element, rows: minidom.Element, place: NewColumns) -> None:
    """The unused columns may have been hidden."""
    widths = (_children(sheet, "cols") or [_add(sheet, "cols", before=rows)])[-1]
    for column in _children(widths, "col"):
        if int(column.getAttribute("min")) >= place.first:
            widths.removeChild(column)
        elif int(column.getAttribute("max")) >= place.first:
            column.setAttribute("max", str(place.first - 1))
    _add(widths, "col", min=place.first, max=place.last, width=COLUMN_WIDTH, customWidth=1)


def _add_drop_down(sheet: minidom.Element, place: NewColumns, choices: list[str]) -> None:
    listed = ",".join(choices)
    if len(listed) > MAX_LIST_LENGTH or not listed.isprintable() or re.search('[,"]', "".join(choices)):
        return
    following = _children(sheet, *_BEFORE_VALIDATIONS)[-1].nextSibling
    rules = (_children(sheet, "dataValidations") or [_add(sheet, "dataValidations", before=following)])[0]
    letters = column_letters(place.first + CORRECTION)
    rule = _add(
        rules,
        "dataValidation",
        type="list",
        allowBlank=1,
        sqref=f"{letters}{place.top}:{letters}{place.bottom}",
    )
    assert sheet.ownerDocument
    _add(rule, "formula1").appendChild(sheet.ownerDocument.createTextNode(f'"{listed}"'))
    rules.setAttribute("count", str(len(_children(rules, "dataValidation"))))


def extend_table(xml: bytes, place: NewColumns) -> bytes:
    """A range that is formatted as a table takes the new columns in, if they adjoin it."""
    document = minidom.parseString(xml)
    table = _root(document)
    match = _RANGE.fullmatch(table.getAttribute("ref"))
    adjoins = match and (int(match[2]), column_number(match[3].encode())) == (place.top, place.first - 1)
    if not adjoins or not place.header or table.getAttribute("headerRowCount") == "0":
        return xml
    for element in (table, *_children(table, "autoFilter")):
        _widen(element, place)
    for columns in _children(table, "tableColumns"):
        last_id = max(int(column.getAttribute("id")) for column in _children(columns, "tableColumn"))
        for own_id, name in enumerate(place.header, last_id + 1):
            _add(columns, "tableColumn", id=own_id, name=name)
        columns.setAttribute("count", str(len(_children(columns, "tableColumn"))))
    return document.toxml("UTF-8", standalone=True)
