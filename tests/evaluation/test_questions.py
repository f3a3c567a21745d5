"""Reading questions, and finding their quotes."""

import pytest

from chunkmill import UsageError
from chunkmill.evaluation.gold import Finder, Place
from chunkmill.evaluation.questions import Question, Quote, read_questions

CSV = 'question,quote,document\nWhy café?,"Beans, mostly.",a.md\nWhy café?,Milk.,a.md\n'
SAVED = {
    "csv": CSV.encode(),
    "csv from Windows": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "semicolons": "Question; Quote;Document\n;;\nWhy café?;Beans, mostly.;a.md\nWhy café?;Milk.;a.md\n\n".encode(),
    "json lines": '\n{"question": "Why café?", "quotes": ["Beans, mostly.", "Milk."], "document": "a.md"}\n'.encode(),
}


def read(tmp_path, data):
    (tmp_path / "questions").write_bytes(data)
    return read_questions(tmp_path / "questions")


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_question(tmp_path, way):
    assert read(tmp_path, SAVED[way]) == [
        Question("Why café?", [Quote("Beans, mostly.", "a.md"), Quote("Milk.", "a.md")])
    ]


def test_chromas_csv_keeps_its_offsets(tmp_path):
    data = (
        b'question,references,corpus_id\nWhy?,"[{""content"": ""So."", ""start_index"": 7, ""end_index"": 10}]",log\n'
    )
    assert read(tmp_path, data) == [Question("Why?", [Quote("So.", "log", 7)])]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "holds no questions"),
        (b"question,answer\nWhy?,So.\n", "line 2: not a question"),
        (b"question,quote\nWhy?,Beans, mostly.\n", "line 2: more cells.*double quotes"),
        (b'{"question": "Why?", "quote": "So."}\n{"question": "How?", "quotes": [" "]}', "line 2: not a question"),
        (b'{"question": "Why?", "quotes": [3]}', "line 1: not a question"),
        (b'[\n{"question": "Why?", "quote": "So."}\n]', "line 1: not a JSON object"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, data, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, data)


def test_a_quote_is_found_where_it_says_else_verbatim_else_by_its_letters():
    linked = "See the **ﬁrst** [lock-\ngate](http://127.0.0.1/a) now."
    finder = Finder({"logs/a.md": "Open it. Open it.", "b.md": linked, "logs/ba.md": "Open it."})
    assert finder.places(Quote("Open it.", "a", 9)) == [Place("logs/a.md", 9, 17)]
    assert finder.places(Quote("Open it.", "A.md", 3)) == [Place("logs/a.md", 0, 8), Place("logs/a.md", 9, 17)]
    assert len(finder.places(Quote("Open it."))) == 3
    assert finder.places(Quote("see the first lockgate now")) == [Place("b.md", 0, len(linked) - 1)]
    assert finder.places(Quote("Close it.")) == finder.places(Quote("?!")) == finder.places(Quote("Open", "c")) == []
