"""Pictures and drawings, and the labels printed on them."""

from collections.abc import Iterator

from chunkmill.extract.engines.layout import Element
from chunkmill.extract.pdf.analysis.runs import Block, Run, lines_of
from chunkmill.extract.pdf.patterns import CAPTION
from chunkmill.extract.pdf.sheet import Drawings, Rect, Sheet, around

_NEAR = 6  # Points between the parts of one drawing.
_MAX_DRAWINGS = 100


def figure_areas(sheet: Sheet, drawings: Drawings, grids: list[Rect]) -> Iterator[Rect]:
    """Images, and drawings with room for their labels. `grids` held no table, so they may be a chart's axes."""
    largest = 0.5 * sheet.width * sheet.height  # Anything larger is a background.
    images = [image for image in drawings.images if image.width * image.height < largest]
    shapes = [shape for shape in drawings.shapes if shape.width * shape.height < largest]
    grids = [grid for grid in grids if grid.width * grid.height < largest]
    for parts, margin, fewest in ((shapes + grids * 3, 10, 3), (images, 0, 1)):
        for area, count in _clusters(parts):
            if count >= fewest and area.width > 40 and area.height > 30:
                yield area.grown(margin)


def _clusters(parts: list[Rect]) -> list[tuple[Rect, int]]:
    clusters: list[tuple[Rect, int]] = []
    for part in parts:
        if clusters and clusters[-1][0].touches(part, _NEAR):  # Most parts lie by the one drawn before.
            area, count = clusters[-1]
            clusters[-1] = around((area, part)), count + 1
        else:
            clusters = [*_merged_last(clusters)[-_MAX_DRAWINGS:], (part, 1)]
    return _merged_last(clusters)


def _merged_last(clusters: list[tuple[Rect, int]]) -> list[tuple[Rect, int]]:
    near: list[tuple[Rect, int]] = []
    apart: list[tuple[Rect, int]] = []
    for cluster in clusters:
        (near if cluster[0].touches(clusters[-1][0], _NEAR) else apart).append(cluster)
    return [*apart, (around([area for area, _ in near]), sum(count for _, count in near))] if near else apart


def figure_in(area: Rect, runs: list[Run], sheet: Sheet) -> tuple[Block, list[Run]] | None:
    """The figure and its labels, unless the area is only the backdrop of some text."""
    inside = [run for run in runs if area.holds(run) and not CAPTION.match(run.text)]
    labels = [run for run in inside if not run.is_prose]
    if len(inside) - len(labels) > max(1, len(inside) // 6):
        return None
    text = " ".join(line.text for line in lines_of(labels))
    # Its margins must not reach into a gutter or the caption.
    at = around([area.grown(-10), *labels])
    order = min((run.order for run in labels), default=-1)
    return Block(
        at.left, at.top, at.right, at.bottom, Element("figure", text, sheet.box(around([area, at]))), order
    ), labels
