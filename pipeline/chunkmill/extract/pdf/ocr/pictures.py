"""Prepares a grey picture of a page for OCR."""

import re
from functools import cache
from itertools import pairwise

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from chunkmill.extract.pdf.sheet import THIN, Drawings, Rect

_INK = [0] * 140 + [255] * 116


def evened(picture: Image.Image) -> Image.Image:
    """Makes the background white: shaded cells, tinted paper and shadows. Dark areas stay, for their light print."""
    small = picture.reduce(max(1, max(picture.size) // 250))
    background = small.filter(ImageFilter.MaxFilter(5)).filter(ImageFilter.MinFilter(5))
    lift = background.point([0] * 100 + list(range(155, -1, -1)))
    return ImageChops.add(picture, lift.resize(picture.size, Image.Resampling.NEAREST))


def has_ink(picture: Image.Image) -> bool:
    return sum(picture.histogram()[:170]) > 30


def skew_of(picture: Image.Image) -> float:
    """The anticlockwise turn, up to five degrees, at which the lines of print stand out most sharply."""
    small = ImageOps.invert(picture.reduce(max(1, max(picture.size) // 600)).point([0] * 190 + [255] * 66))

    @cache
    def sharpness(angle: float) -> int:
        darkness = small.rotate(angle).resize((1, small.height), Image.Resampling.BOX).tobytes()
        return sum((above - below) ** 2 for above, below in pairwise(darkness))

    if sharpness(0) > 1.5 * max(sharpness(-0.6), sharpness(0.6)):  # Most pages are straight.
        return 0
    rough = max(range(-5, 6), key=sharpness)
    best = max((rough + step / 5 for step in range(-3, 4)), key=sharpness)
    return best if sharpness(best) > 1.15 * sharpness(0) else 0


def find_rules(picture: Image.Image, points: float) -> Drawings:
    """`points` is the size of a pixel."""
    ink = picture.point(_INK)
    shortest = max(picture.size) // 25
    thickest = max(THIN / points, max(picture.size) / 250)
    across = _strokes(ink, shortest, thickest)
    down = _strokes(ink.transpose(Image.Transpose.TRANSPOSE), shortest, thickest)
    return Drawings(
        [Rect(at.left * points, at.top * points, at.right * points, at.bottom * points) for at in across],
        [Rect(at.top * points, at.left * points, at.bottom * points, at.right * points) for at in down],
    )


def _strokes(ink: Image.Image, shortest: int, thickest: float) -> list[Rect]:
    """Long, thin, level stretches of ink."""
    pixels, width = ink.tobytes(), ink.width
    stretch = re.compile(re.escape(bytes(max(shortest, 10))) + b"\0*")
    strokes: list[Rect] = []
    above: list[Rect] = []
    for y in range(ink.height):
        here = []
        for match in stretch.finditer(pixels, y * width, (y + 1) * width):
            left, right = match.start() - y * width, match.end() - y * width
            stroke = next((stroke for stroke in above if stroke.left < right and left < stroke.right), None)
            if stroke is None:
                strokes.append(stroke := Rect(left, y, right, y))
            stroke.left, stroke.right, stroke.bottom = min(stroke.left, left), max(stroke.right, right), y + 1
            here.append(stroke)
        above = here
    return [stroke for stroke in strokes if stroke.height <= min(thickest, stroke.width / 15)]


def without_rules(picture: Image.Image, rules: Drawings, points: float) -> Image.Image:
    """OCR reads a table's rules as letters, or takes the whole table for a drawing."""
    clean = picture.copy()
    pen = ImageDraw.Draw(clean)
    for rule in rules.horizontals + rules.verticals:
        left, top, right, bottom = in_pixels(rule, points)
        pen.rectangle((left - 1, top - 1, right, bottom), 255)
    return clean


def in_pixels(rect: Rect, points: float) -> tuple[int, int, int, int]:
    return round(rect.left / points), round(rect.top / points), round(rect.right / points), round(rect.bottom / points)
