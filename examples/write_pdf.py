"""Writes the sample PDF: three pages with a running header, a table, and sentences that cross page breaks."""

from pathlib import Path

from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

TITLE = "Dressing the millstones"
SECTIONS = {
    "When to dress": [
        "A pair of stones needs dressing after about three hundred hours of grinding. The signs come earlier than "
        "that. The meal leaves the spout hotter than usual, the bran comes out in small flakes, and the miller has "
        "to lower the runner further each day to get the same flour.",
        "Do not wait for all three. Dull stones crush the grain where sharp ones shear it, and the extra pressure "
        "loads every bearing between the spindle and the wheel. One week of grinding on dull stones costs more in "
        "bronze than a day of dressing costs in flour.",
    ],
    "Lifting the runner": [
        "Close the sluice, set the brake and chain the wheel. Take off the hopper, the horse and the tun, and sweep "
        "the floor, because a foot can slip on spilt meal. The runner weighs about nine hundred kilograms.",
        "Swing the crane over the eye and seat both pins of the calipers in their sockets. Turn the screw until the "
        "stone hangs a finger clear of the spindle, then stop and look at the pins again. Only when both are fully "
        "home should the stone be raised to knee height, swung clear of the bedstone, turned over in the calipers "
        "and lowered face upward onto three oak blocks that have been set out beforehand on the floor above a main "
        "beam, where the joists can carry it for as long as the work may take. Never reach under a hanging stone. "
        "If a block has to be moved, push it with a pole, and keep both feet well outside the circle of the stone "
        "while you do so. Leave the calipers in place and just taut, so that nobody has to seat the pins twice.",
    ],
    "Finding the high spots": [
        "Coat the edge of the staff with red ochre and sweep it once around the face. The ochre marks every place "
        "that stands proud. Take those places down first, with light blows, and staff the face again until the "
        "colour lies evenly over the outer third of the stone.",
        "The face is not meant to be flat all over. It falls away towards the eye so that whole grains can enter, "
        "and the table gives the hollow to aim for in each zone.",
        [
            ["Zone", "From the rim", "Hollow", "Work done there"],
            ["Skirt", "0 to 20 cm", "none", "Grinds meal to flour"],
            ["Breast", "20 to 40 cm", "1 mm", "Cuts grits to meal"],
            ["Eye", "over 40 cm", "3 mm", "Cracks the grain"],
        ],
    ],
    "Cutting the furrows": [
        "Each furrow has one steep edge and one that slopes up to the land. Deepen it along the steep edge, to six "
        "millimetres at the eye and three at the rim, and keep the slope smooth. Furrows carry the meal outward and "
        "draw in the air that cools it, so a shallow furrow means hot flour.",
        "Last comes the stitching, the fine lines cut along each land. Aim for six to the centimetre for wheat and "
        "four for rye. A mill bill stays sharp for about twenty minutes of this, so have a dozen ground before you "
        "begin, and wear goggles throughout, since the chips of steel that fly from the edge are far more dangerous "
        "than the chips of stone and have marked the hands of stone dressers for as long as the trade has existed. "
        "Work from the rim towards the eye, resting your forearm on a sack of bran, and let the weight of the tool "
        "make each blow.",
    ],
    "Putting the stones back": [
        "Brush both faces, turn the runner and lower it onto the spindle. Spin it by hand and watch the gap. If it "
        "dips on one side, add lead to the balance box opposite until it runs level.",
        "Grind one sack of cheap grain and give the meal to nobody: it is full of grit. The second sack is fit to "
        "sell. Write the date and the hour meter's reading on the beam above the stones.",
    ],
}


def draw_margins(canvas, document):
    canvas.setFont("Helvetica", 8)
    canvas.drawString(50, A5[1] - 30, "Watermill workshop notes")
    canvas.drawCentredString(A5[0] / 2, 25, str(document.page))


def main():
    styles = getSampleStyleSheet()
    body = styles["BodyText"].clone("Body", fontSize=11, leading=15)
    story = [Paragraph(TITLE, styles["Title"])]
    for heading, parts in SECTIONS.items():
        story.append(Paragraph(heading, styles["Heading2"]))
        for part in parts:
            is_text = isinstance(part, str)
            story.append(
                Paragraph(part, body) if is_text else Table(part, style=[("GRID", (0, 0), (-1, -1), 0.5, "grey")])
            )
            story.append(Spacer(0, 4))
    path = Path(__file__).parent / "documents" / "dressing-the-millstones.pdf"
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), 48)
    document = SimpleDocTemplate(str(path), pagesize=A5, title=TITLE, author="", invariant=True, **margins)
    document.build(story, onFirstPage=draw_margins, onLaterPages=draw_margins)


if __name__ == "__main__":
    main()
