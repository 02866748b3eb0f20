"""Read what python-calamine does not report from a workbook's XML: extents and percent formats.

Calamine allocates a sheet's whole bounding box, so one stray cell can cost gigabytes. The extent is
therefore checked here, before calamine loads the sheet.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from pyexpat import ParserCreate
from zipfile import ZipFile

from dosedesk.checks import InputError
from dosedesk.tables.column_letters import format_column_letters, parse_column_letters

MAX_CELLS = 6_000_000
# Above this extent, at least `_MIN_FILLED_FRACTION` of the cells must hold a value.
_MAX_SPARSE_CELLS = 1_000_000
_MIN_FILLED_FRACTION = 0.02
_BUILT_IN_PERCENT_FORMATS = ("9", "10")

type _ElementHandler = Callable[[str, dict[str, str]], None]


@dataclass
class SheetExtent:
    """The extent of a sheet's values, and the (row, column) indices of its percent cells."""

    label: str
    row_count: int = 0
    column_count: int = 0
    value_count: int = 0
    percent_cells: list[tuple[int, int]] = field(default_factory=list)

    def add_values(self, rows: range, columns: range, *, is_percent: bool = False) -> None:
        """Record a rectangle of values. Raise `InputError` once the extent exceeds `MAX_CELLS`."""
        if rows.stop > self.row_count or columns.stop > self.column_count:
            self.row_count = max(self.row_count, rows.stop)
            self.column_count = max(self.column_count, columns.stop)
            if self.row_count * self.column_count > MAX_CELLS:
                raise self._create_extent_error(f"the limit is {MAX_CELLS:,} cells")
        self.value_count += len(rows) * len(columns)
        if is_percent:
            self.percent_cells += product(rows, columns)

    def check_density(self) -> None:
        """Raise `InputError` if the extent is large and nearly empty."""
        cell_count = self.row_count * self.column_count
        if cell_count > max(_MAX_SPARSE_CELLS, self.value_count / _MIN_FILLED_FRACTION):
            raise self._create_extent_error(f"only {self.value_count:,} cells hold a value")

    def _create_extent_error(self, reason: str) -> InputError:
        letters = format_column_letters(self.column_count - 1)
        return InputError(
            f"{self.label} has values as far as row {self.row_count:,} and column {letters}; "
            f"{reason}. Delete stray cells, or copy the table to a new workbook."
        )


def inspect_sheets(archive: ZipFile, file_name: str) -> dict[str, SheetExtent]:
    """Return the extent of each sheet of an .xlsx or .ods `archive`, by sheet name."""
    members = archive.namelist()
    if "xl/workbook.xml" in members:
        extents = _inspect_xlsx(archive, file_name)
    else:
        extents = _inspect_ods(archive, file_name) if "content.xml" in members else {}
    for extent in extents.values():
        extent.check_density()
    return extents


def _parse_member(archive: ZipFile, member: str, on_element: _ElementHandler) -> None:
    parser = ParserCreate()
    parser.StartElementHandler = on_element
    with archive.open(member) as stream:
        parser.ParseFile(stream)


def _list_elements(archive: ZipFile, member: str) -> list[tuple[str, dict[str, str]]]:
    """Return each element's name and attributes, without namespace prefixes."""
    elements: list[tuple[str, dict[str, str]]] = []
    if member in archive.namelist():
        _parse_member(archive, member, lambda *element: elements.append(element))
    return [
        (_strip_prefix(tag), {_strip_prefix(key): value for key, value in attributes.items()})
        for tag, attributes in elements
    ]


@lru_cache
def _strip_prefix(name: str) -> str:
    return name.rpartition(":")[2]


def _inspect_xlsx(archive: ZipFile, file_name: str) -> dict[str, SheetExtent]:
    targets = {
        attributes["Id"]: attributes["Target"]
        for tag, attributes in _list_elements(archive, "xl/_rels/workbook.xml.rels")
        if tag == "Relationship"
    }
    percent_styles = _find_percent_styles(archive)
    extents = {}
    for tag, sheet in _list_elements(archive, "xl/workbook.xml"):
        if tag == "sheet" and sheet.get("state", "visible") == "visible":
            extent = extents[sheet["name"]] = SheetExtent(f"{file_name}, sheet {sheet['name']}")
            member = "xl/" + targets[sheet["id"]].removeprefix("/").removeprefix("xl/")
            _parse_member(archive, member, _create_xlsx_handler(extent, percent_styles))
    return extents


def _find_percent_styles(archive: ZipFile) -> set[str]:
    """Return the indices of the cell styles that display a number multiplied by 100."""
    is_percent_format = dict.fromkeys(_BUILT_IN_PERCENT_FORMATS, True)
    style_formats: list[str] = []
    for tag, attributes in _list_elements(archive, "xl/styles.xml"):
        if tag == "numFmt":
            # A quoted or escaped sign is a literal, and does not scale the number.
            code = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", attributes["formatCode"])
            is_percent_format.setdefault(attributes["numFmtId"], "%" in code)
        elif tag == "cellXfs":
            style_formats.clear()  # The preceding `xf` elements belong to named styles.
        elif tag == "xf":
            style_formats.append(attributes.get("numFmtId", "0"))
    return {str(index) for index, key in enumerate(style_formats) if is_percent_format.get(key)}


def _create_xlsx_handler(extent: SheetExtent, percent_styles: set[str]) -> _ElementHandler:
    row_number = column_number = 0
    style = "0"

    def handle_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row_number, column_number, style
        match _strip_prefix(tag):
            case "c":
                style, column_number = attributes.get("s", "0"), column_number + 1
                if reference := attributes.get("r"):
                    letters = reference.rstrip("0123456789")
                    row_number = int(reference[len(letters) :])
                    column_number = parse_column_letters(letters) + 1
            case "v" | "is":
                rows = range(row_number - 1, row_number)
                columns = range(column_number - 1, column_number)
                extent.add_values(rows, columns, is_percent=style in percent_styles)
            case "row":
                row_number, column_number = int(attributes.get("r", row_number + 1)), 0

    return handle_element


def _inspect_ods(archive: ZipFile, file_name: str) -> dict[str, SheetExtent]:
    extents: dict[str, SheetExtent] = {}
    extent = SheetExtent(file_name)
    rows = columns = range(0)

    def handle_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal extent, rows, columns
        match tag:
            case "table:table":
                name = attributes.get("table:name", "")
                extent = extents[name] = SheetExtent(f"{file_name}, sheet {name}")
                rows = range(0)
            case "table:table-row":
                repeat_count = int(attributes.get("table:number-rows-repeated", 1))
                rows, columns = range(rows.stop, rows.stop + repeat_count), range(0)
            case "table:table-cell" | "table:covered-table-cell":
                repeat_count = int(attributes.get("table:number-columns-repeated", 1))
                columns = range(columns.stop, columns.stop + repeat_count)
                if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                    is_percent = attributes.get("office:value-type") == "percentage"
                    extent.add_values(rows, columns, is_percent=is_percent)

    _parse_member(archive, "content.xml", handle_element)
    return extents
