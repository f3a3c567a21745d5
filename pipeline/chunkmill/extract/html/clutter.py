"""Removes what surrounds a page's content: menus, banners, footers and hidden scraps. In doubt, text stays."""

import re
from typing import NamedTuple

from chunkmill.extract.html.inline import BLOCKS, HEADINGS, UNSEEN, Element

_CHROME_ROLES = {"navigation", "search", "banner", "contentinfo", "menu", "menubar", "toolbar", "tooltip"}
_LINK_BOX_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|footer|toc|pagination|pager|share|sharing"
    r"|social|related|skip|jump|catlinks|editsection|dropdown|toolbar)(?![a-z])"
)
_SCRAP_NAME = re.compile(r"linenos|editsection|cite-backlink|cookie-?(?:banner|notice|consent|bar)")
_POPUP_NAME = re.compile(r"popup|modal|cookie|consent")
_PERMALINKS = ("#", "¶", "§", "🔗", "↩", "↩︎", "\u200b")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_PROSE = {"p", "pre", "table", "dl", *HEADINGS}


class _Weight(NamedTuple):
    """What an element holds, counting all within it."""

    plain: int  # Characters outside links.
    linked: int
    prose: bool  # Any paragraph, table or the like.
    central: bool  # The page's main part or main heading.


def remove_clutter(root: Element) -> None:
    weights = _weigh(root)
    has_main = any(map(_is_main, weights))
    pending = [(child, False) for child in root]
    while pending:
        element, in_content = pending.pop()
        weight = weights[element]
        # Whatever it is called, the part that holds most of the page's text is the page.
        needed = weight.central or weight.plain * 2 > weights[root].plain > 0
        if not needed and _is_clutter(element, weight, in_content, has_main):
            element.clear(keep_tail=True)  # type: ignore[call-arg]
        else:
            in_content = (
                in_content or _is_main(element) or element.tag in ("article", "section", "blockquote", "figure")
            )
            pending += ((child, in_content) for child in element)


def _is_clutter(element: Element, weight: _Weight, in_content: bool, has_main: bool) -> bool:
    tag = element.tag
    if tag == "nav" or element.get("role") in _CHROME_ROLES or (tag == "footer" and not in_content):
        return True
    beside_content = not in_content and (has_main or tag in ("header", "aside"))
    if tag == "button":  # A long one may be a question that opens its answer.
        return not (weight.prose or _is_wording(element)) and (beside_content or weight.plain < 20)
    if tag == "a" and element.get("href", "").startswith("#") and _is_sign(element, weight):
        return True
    if tag == "noscript" or _is_hidden(element):  # A closed tab is hidden too, but holds prose.
        return not weight.prose and weight.plain < 200
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    is_scrap = _SCRAP_NAME.search(names) or (beside_content and _POPUP_NAME.search(names))
    if is_scrap and weight.plain + weight.linked < 1000:
        return True
    if weight.linked <= weight.plain or tag in _PROSE or not (tag in BLOCKS or (tag == "a" and not _in_text(element))):
        return False
    return beside_content or (tag != "section" and bool(_LINK_BOX_NAME.search(names)))


def _is_sign(link: Element, weight: _Weight) -> bool:
    return weight.linked < 3 and "".join(map(str, link.itertext())).strip() in _PERMALINKS


def _is_hidden(element: Element) -> bool:
    marked = element.get("hidden") is not None or element.get("aria-hidden") == "true"
    return (marked or bool(_HIDING_STYLE.search(element.get("style", "")))) and element.find("math") is None


def _is_wording(button: Element) -> bool:
    """Whether a button is part of a sentence, or all of a heading."""
    parent = button.getparent()
    if parent is not None and parent.tag in HEADINGS:
        return button.getprevious() is None and button.getnext() is None and not (parent.text or "").strip()
    return _in_text(button)


def _in_text(element: Element) -> bool:
    """Whether the element is a heading's text, or has text on either side."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None or parent.tag in (*HEADINGS, "dt", "p", "td"):
        return True
    return any(text and text.strip() for text in (element.tail, parent.text if before is None else before.tail))


def _is_main(element: Element) -> bool:
    return element.tag == "main" or element.get("role") == "main"


def _weigh(root: Element) -> dict[Element, _Weight]:
    weights: dict[Element, _Weight] = {}
    for element in reversed(list(root.iter())):  # Children before their parents.
        plain, linked = len((element.text or "").strip()), 0
        prose, central = element.tag in _PROSE, element.tag == "h1" or _is_main(element)
        for child in element:
            inner = weights[child]
            plain += inner.plain + len((child.tail or "").strip())
            linked += inner.linked
            prose, central = prose or inner.prose, central or inner.central
        if element.tag in UNSEEN:
            plain = linked = 0
        elif element.tag == "a" and element.get("href") is not None:
            plain, linked = 0, plain + linked
        weights[element] = _Weight(plain, linked, prose, central)
    return weights
