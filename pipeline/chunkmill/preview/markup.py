"""Writing HTML in which a string is always text, unless it was built here."""

from html import escape

# Control characters become their pictures, such as ␛, so that they can be seen.
_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}


class Markup(str):
    __slots__ = ()


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An element. In an attribute's name `_` stands for `-`, and a last one is dropped, as in `class_`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_text(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    content = "".join(child if isinstance(child, Markup) else _text(child) for child in children)
    return Markup(f"<{name}{written}>{content}</{name}>")


def _text(value: object) -> str:
    return escape(str(value).translate(_PICTURES))
