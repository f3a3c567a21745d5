"""Footnotes: small print at the foot of a column, under the text that refers to it."""

import re

from chunkmill.extract.engines.layout import Element, PageLayout

_MARK = re.compile(r"[*∗†‡§¶⋆¹²³⁴-⁹]|\d{1,3}(?!\d|[.,]\d)")


def is_small(element: Element, body_size: float) -> bool:
    return 0 < element.font_size < 0.94 * body_size


def mark_footnotes(pages: list[PageLayout], body_size: float) -> None:
    for page in pages:
        elements = [element for element in page.elements if element.kind not in ("header", "footer")]
        body = [e.box for e in elements if e.box and e.font_size and not is_small(e, body_size)]
        previous: Element | None = None
        for element in elements:
            box = element.box
            if box and element.kind in ("paragraph", "item") and is_small(element, body_size):
                column = [other for other in body if other.left < box.right and box.left < other.right]
                if (
                    column
                    and all(other.top < box.top for other in column)
                    and _opens_or_goes_on(element, previous, page)
                ):
                    element.text, element.kind = written(element), "footnote"
            previous = element


def written(element: Element) -> str:
    """The element's text with the number or letter that it has as a list item."""
    return f"{element.marker} {element.text}" if element.kind == "item" and element.marker != "-" else element.text


def _opens_or_goes_on(element: Element, previous: Element | None, page: PageLayout) -> bool:
    if previous is None or element.box is None:
        return False
    if previous.kind == "footnote":
        return True
    # A numbered list under a short line is a list of references.
    follows_text = previous.kind != element.kind or not is_small(previous, 1.1 * element.font_size / 1.03)
    is_low = element.box.bottom > 0.6 * page.height
    return bool(_MARK.match(written(element))) and (
        element.kind == "paragraph" or (follows_text and is_low and len(previous.text) > 40)
    )
