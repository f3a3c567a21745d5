"""Excel 97-2003 workbooks. Calamine gives their dates, but no other number format."""

import io
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from chunkmill.extract import ole
from chunkmill.extract.archive import damaged, needs_password
from chunkmill.extract.spreadsheet.sheet import Merge, Sheet
from chunkmill.extract.spreadsheet.values import shown
from chunkmill.settings import Settings


def sheets(data: bytes, settings: Settings) -> Iterator[Sheet]:
    if ole.is_encrypted(data):
        raise needs_password()
    if not data.startswith(ole.SIGNATURE):
        raise damaged("xls", "it is not an Excel workbook")
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            source, sheet = workbook.get_sheet_by_name(name), Sheet(name, settings.max_table_cells)
            for row, values in enumerate(source.to_python(skip_empty_area=False)):
                sheet.add_row(row, dict(enumerate(map(shown, values))))
            sheet.merge(Merge(*first, last[0] + 1, last[1] + 1) for first, last in source.merged_cell_ranges or ())
            yield sheet
    except PasswordError:
        raise needs_password() from None
    except BaseException as error:
        # A panic in Rust arrives as a BaseException whose class cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged("xls", str(error)) from None
        raise
