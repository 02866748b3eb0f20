"""Read the cells of a workbook (.xlsx, .xls, .ods) as text."""

import io
import re
import struct

from dosedesk.checks import InputError
from dosedesk.files import MAX_FILE_BYTES, File

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# The DIMENSIONS record of an .xls sheet: first row, row count, first column, column count.
_XLS_DIMENSIONS = rb"(?s)\x00\x02\x0e\x00..\x00\x00(..[\x00\x01]\x00).\x00(.[\x00\x01])\x00\x00"


def is_workbook(file: File) -> bool:
    """Return whether `file` is a ZIP or OLE container, as workbooks are."""
    return file.content.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_workbook(file: File) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet by name, from row 1 and column A.

    In .xlsx and .ods, a cell formatted as a percentage reads as displayed: `58%`, not `0.58`.

    Raises
    ------
    InputError
        If the file is no workbook, is damaged, or exceeds a size limit.
    """
    import zipfile
    import zlib
    from pyexpat import ExpatError

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    archive_errors = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
    try:
        percent_cells = _inspect_workbook(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        return {
            sheet.name: _read_rows(
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(False),
                percent_cells.get(sheet.name, []),
            )
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except InputError:
        raise
    except (CalamineError, ExpatError, KeyError, ValueError, *archive_errors):
        raise InputError(
            f"{file.name} cannot be opened as a workbook: it is damaged, locked by a password, "
            "or another kind of document or archive."
        ) from None


def _inspect_workbook(file: File) -> dict[str, list[tuple[int, int]]]:
    """Check the size limits, and return the (row, column) indices of each sheet's percent cells."""
    from zipfile import ZipFile

    from dosedesk.tables.workbook_markup import SheetExtent, inspect_sheets

    if file.content.startswith(_OLE_SIGNATURE):
        for match in re.finditer(_XLS_DIMENSIONS, file.content):
            row_count, column_count = struct.unpack("<IH", match[1] + match[2])
            SheetExtent(file.name).add_values(range(row_count), range(column_count))
        return {}
    with ZipFile(io.BytesIO(file.content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            limit_mb = MAX_FILE_BYTES // 2**20
            raise InputError(f"{file.name} unpacks to more than the limit of {limit_mb} MB.")
        extents = inspect_sheets(archive, file.name)
    return {name: extent.percent_cells for name, extent in extents.items()}


def _read_rows[Cell](
    values: list[list[Cell]], percent_cells: list[tuple[int, int]]
) -> list[list[str]]:
    rows = [list(map(_format_cell, row)) for row in values]
    for row, column in percent_cells:
        # An empty value may lie outside the rows that calamine returns.
        value = values[row][column] if row < len(rows) and column < len(rows[row]) else None
        if isinstance(value, float | int):
            rows[row][column] = f"{100 * value:.15g}%"
    return rows


def _format_cell(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
