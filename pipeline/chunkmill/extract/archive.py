"""Zip containers."""

import io
import zipfile


def peek(file: io.BytesIO) -> tuple[list[str], bytes]:
    """The members' names in lower case, and the start of the `mimetype` member. Nothing, if the zip is damaged."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
            return [name.lower() for name in names], archive.open("mimetype").read(100) if "mimetype" in names else b""
    except zipfile.BadZipFile:
        return [], b""
