"""Removes what surrounds a page's content: menus, banners, footers and hidden scraps. In doubt, text stays."""

import re
from typing import NamedTuple

from chunkmill.extract.html.inline import BLOCKS, HEADINGS, UNSEEN, Element

_CHROME_ROLES = {"navigation", "search", "banner", "contentinfo", "menu", "menubar", "toolbar", "tooltip"}
_LINK_BOX_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|footer|toc|pagination|pager|share|sharing"
    r"|social|related|skip|jump|catlinks|editsection|dropdown|toolbar)(?![a-z])"
)
_SCRAP_NAME = re.compile(
    r"headerlink|hash-link|linenos|editsection|cite-backlink|cookie-?(?:banner|notice|consent|bar)"
)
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
    if element.tag == "nav" or element.get("role") in _CHROME_ROLES or (element.tag == "footer" and not in_content):
        return True
    if element.tag in ("button", "noscript") or _is_hidden(element):
        # A closed tab is hidden too, and a question that opens its answer is a button.
        return not weight.prose and weight.plain < (20 if element.tag == "button" else 200) and not _in_heading(element)
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    if _SCRAP_NAME.search(names) and weight.plain + weight.linked < 1000 and element.tag not in HEADINGS:
        return element.tag != "a" or weight.linked < 3
    if element.tag not in BLOCKS or element.tag in _PROSE or weight.linked <= weight.plain:
        return False
    beside_content = not in_content and (has_main or element.tag in ("header", "aside"))
    return beside_content or (element.tag != "section" and bool(_LINK_BOX_NAME.search(names)))


def _is_hidden(element: Element) -> bool:
    marked = element.get("hidden") is not None or element.get("aria-hidden") == "true"
    return (marked or bool(_HIDING_STYLE.search(element.get("style", "")))) and element.find("math") is None


def _in_heading(element: Element) -> bool:
    parent = element.getparent()
    return element.tag == "button" and parent is not None and parent.tag in (*HEADINGS, "dt", "p", "li", "td")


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
