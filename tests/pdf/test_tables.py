import pytest

from tests.support.pdfs import Pdf, blocks, prose, read

ROWS = [["Quay", "Ships", "Tonnes"], ["Amber", "12", "3,400"], ["Basalt", "7", "910"], ["Cod", "31", "8,250"]]


def tables(pdf, **settings):
    found = [block.splitlines() for block in blocks(pdf, **settings) if block.startswith("|")]
    return [
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table if "---" not in line] for table in found
    ]


def amid_prose(rows, **style):
    return Pdf().paragraph(prose("anchor")).table(rows, **style).paragraph(prose("buoy"))


@pytest.mark.parametrize("engine", ["auto", "deepdoc"])
@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_between_paragraphs(ruled, engine):
    data = amid_prose(ROWS, ruled=ruled).data()
    assert tables(data, engine=engine) == [ROWS]
    assert blocks(data)[::2] == [prose("anchor"), prose("buoy")]


@pytest.mark.parametrize("ruled", [True, False])
def test_wrapped_and_empty_cells(ruled):
    rows = [*ROWS, ["Drum and\nthe old basin", "", "75"], ["Eel", "2", "a|b"]]
    text = read(amid_prose(rows, ruled=ruled)).text
    assert "| Cod | 31 | 8,250 |\n| Drum and the old basin |  | 75 |\n| Eel | 2 | a\\|b |" in text


def test_a_journal_table_with_three_rules_and_a_group_of_columns():
    pdf = Pdf().paragraph(prose("anchor")).move(72, 200)
    pdf.table([["", "Traffic", ""], *ROWS], ruled=False)
    for y in (200, 237, 292):
        pdf.rule(72, y, 402, y)
    assert tables(pdf)[0][-3:] == ROWS[1:]


def test_statistics_with_leaders_currency_signs_and_figures_set_to_the_right():
    rows = [
        ["Item", "2023", "2024"],
        ["Dues", "$ 1,200", "$ 980"],
        ["Rent", "$ 45", "(NA)"],
        ["All", "$ 1,245", "$ 980"],
    ]
    pdf = Pdf().paragraph(prose("anchor"))
    for number, (label, *cells) in enumerate(rows):
        y = 220 + 13 * number
        pdf.at(72, y, label + " ." * 25 * bool(number), 10)
        for right, cell in zip((330, 410), cells, strict=True):
            sign, _, figure = cell.rpartition(" ")
            pdf.at(right - 55, y, sign, 10).at(right - pdf.canvas.stringWidth(figure, "Helvetica", 10), y, figure, 10)
    assert tables(pdf) == [rows]


def test_a_label_centred_beside_two_rows_goes_to_the_first():
    rows = [["Side", *ROWS[0]], ["North", *ROWS[1]], ["", *ROWS[2]], ["South", *ROWS[3]]]
    pdf = Pdf().move(72, 200)
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            pdf.at(72 + 70 * column, 200 + 12 * number + 6 * (cell == "North"), cell, 10)
    assert tables(pdf) == [rows]


def test_a_typewritten_table():
    lines = [f"{name:<14}{ships:>8}{tonnes:>12}" for name, ships, tonnes in ROWS]
    assert tables(Pdf().paragraph(prose("anchor")).lines(lines[0], "-" * 34, *lines[1:], font="Courier")) == [ROWS]


def test_two_tables_side_by_side():
    other = [["Pilot", "Trips"], ["First", "80"], ["Second", "64"]]
    assert tables(Pdf().table(ROWS, column_width=70).move(340, 100).table(other, column_width=70)) == [ROWS, other]


def test_each_row_has_its_own_box():
    tops = [region.boxes[0].top for region in read(Pdf().table(ROWS)).regions]
    assert tops == pytest.approx([105, 123, 141, 159], abs=1)


def test_a_caption_under_its_table_goes_above_it():
    first, second = blocks(Pdf().table(ROWS).lines("Table 1: Traffic by quay."))
    assert (first, second[:6]) == ("Table 1: Traffic by quay.", "| Quay")


def test_rows_on_the_next_page_get_no_header_of_their_own():
    text = read(Pdf().table(ROWS).page().table([["Drum", "4", "75"], ["Eel", "2", "60"]])).text
    assert text.count("| --- | --- | --- |") == 1
    assert text.endswith("| Drum | 4 | 75 |\n| Eel | 2 | 60 |")


def test_a_framed_paragraph_is_not_a_table():
    pdf = Pdf().paragraph(prose("anchor"))
    pdf.canvas.rect(60, 630, 480, 80)
    assert blocks(pdf) == [prose("anchor")]


def test_justified_lines_with_wide_spaces_are_not_a_table():
    pdf, lines = Pdf(), ["ships come here from afar", "boats sail away each dawn", "crews rest when they land"]
    for row, line in enumerate(lines):
        for place, word in enumerate(line.split()):
            pdf.at(72 + 39 * place, 120 + 14 * row, word)
    assert blocks(pdf) == [" ".join(lines)]
