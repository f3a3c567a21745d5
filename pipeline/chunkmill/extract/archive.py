"""Zip containers of XML, read in memory and within bounds. No member is written out, and no entity is expanded."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from chunkmill.errors import DocumentError, LimitError
from chunkmill.extract.ole import is_encrypted
from chunkmill.settings import Settings

Element = etree._Element

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)
_PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
    "huge_tree": True,  # The size is bounded here, and a long text is no fault.
}
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Archive:
    """The members of a zip, by name in any letter case."""

    def __init__(self, data: bytes, format: str, settings: Settings) -> None:
        self._format = format
        self._limit_mb = settings.max_unpacked_mb
        self._bytes_read = 0
        if is_encrypted(data):
            raise needs_password()
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS:
            raise damaged(format, "it is not a whole zip container") from None
        self._members = {_key(member.filename): member for member in self._zip.infolist()}
        self._check_size(sum(member.file_size for member in self._zip.infolist()))

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def read(self, name: str) -> bytes:
        member = self._members.get(_key(name))
        if member is None:
            raise damaged(self._format, f"it lacks {name or 'a part'!r}")
        self._bytes_read += member.file_size  # One member can be referred to any number of times.
        self._check_size(self._bytes_read)
        try:
            return _unpack(self._zip, member, member.file_size)
        except _ZIP_ERRORS:
            raise damaged(self._format, f"{name!r} cannot be unpacked") from None

    def xml(self, name: str) -> Element:
        """A member's root element."""
        try:
            root = etree.fromstring(self._xml_bytes(name), etree.XMLParser(**_PARSER_OPTIONS))
        except etree.XMLSyntaxError as error:
            raise self._bad_xml(name, error) from None
        _refuse_entities(root)
        return root

    def elements(self, name: str, *tags: str) -> Iterator[Element]:
        """A long member's elements with these tags, each as it ends. The caller clears what it is done with."""
        try:
            events = etree.iterparse(io.BytesIO(self._xml_bytes(name)), tag=tags, **_PARSER_OPTIONS)
            for number, (_, element) in enumerate(events):
                if number == 0:
                    _refuse_entities(element)
                yield element
        except etree.XMLSyntaxError as error:
            raise self._bad_xml(name, error) from None

    def _xml_bytes(self, name: str) -> bytes:
        """Office's "strict" files differ from its usual ones, for a reader of text, only in their namespaces."""
        data = self.read(name)
        if _STRICT_NAMESPACE.search(data, 0, 4096):
            return _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
        return data

    def _bad_xml(self, name: str, error: etree.XMLSyntaxError) -> DocumentError:
        return damaged(self._format, f"{name!r} has bad XML: {error.msg!r}")

    def _check_size(self, size: int) -> None:
        if size > self._limit_mb << 20:
            raise LimitError(f"the file unpacks to {size / 2**20:,.0f} MB", "max_unpacked_mb", self._limit_mb)


def peek(data: bytes) -> tuple[set[str], bytes]:
    """The members' names in lower case, and the start of the `mimetype` member. Nothing, if the zip is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {_key(member.filename): member for member in archive.infolist()}
            return set(members), _unpack(archive, members["mimetype"], 100) if "mimetype" in members else b""
    except _ZIP_ERRORS:
        return set(), b""


def member_at(link: str, source: str) -> str:
    """The member that a link in the member `source` names. It cannot lead above the archive's root."""
    path = posixpath.join("/", posixpath.dirname(source), link.partition("#")[0])
    return posixpath.normpath(path).lstrip("/")


def integer(value: str | None, default: int = 0) -> int:
    """An attribute's whole number, or the default if it holds none."""
    return int(value) if value and len(value) < 16 and value.removeprefix("-").isdecimal() else default


def damaged(format: str, detail: str) -> DocumentError:
    return DocumentError(f"the file is damaged or is not {format.upper()} ({detail}); save or download it again")


def needs_password() -> DocumentError:
    return DocumentError("the file needs a password; save a copy without one")


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> bytes:
    if member.flag_bits & 1:
        raise needs_password()
    # Only for these two methods, and only when given a size, does zipfile stop at what the directory promised.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError
    with archive.open(member) as file:
        return file.read(size)


def _refuse_entities(element: Element) -> None:
    definitions: Any = element.getroottree().docinfo.internalDTD
    if definitions is not None and definitions.entities():
        raise DocumentError("the file declares XML entities, which are never expanded; save it again from its program")
