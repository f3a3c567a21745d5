"""Markdown, plain text, source code and JSON."""

import json

import pytest

from chunkmill import chunk_text
from tests.support.files import text_of


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_the_text_is_the_files_own(name):
    text = "---\na: 1\n---\n\n#  Odd   spacing \n\n\n\t* <b>x</b> \\*\u00a0\n"
    assert text_of(text, name) == text


def test_inline_payloads_are_shortened():
    assert text_of(f"![a](data:image/png;base64,{'A' * 500}) b", "a.md") == "![a](data:image/png;base64,…) b"


@pytest.mark.parametrize("headings", [("Tides\n=====", "Ebb\n---"), ("= Tides =", "== Ebb ==")])
def test_plain_text_has_underlined_and_wiki_headings(headings):
    text = "".join(f"{heading}\n\n{'The sea moves. ' * 12}\n\n" for heading in headings)
    chunks = chunk_text(text, name="a.txt", max_tokens=64)
    assert (chunks[0].headings, chunks[-1].headings) == (["Tides"], ["Tides", "Ebb"])


@pytest.mark.parametrize(("name", "language"), [("a.py", "python"), ("Makefile", "makefile"), ("a.YML", "yaml")])
def test_source_code_is_one_fenced_block(name, language):
    assert text_of("# a\n\tb\n```\n", name) == f"````{language}\n# a\n\tb\n```\n````"


RECORDS = [{"id": 1, "name": "Zoë"}, {"id": 2, "tags": [True, None]}]
LINES = '{"id": 1, "name": "Zoë"}\n{"id": 2, "tags": [true, null]}'


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "export"])
@pytest.mark.parametrize("data", [json.dumps(RECORDS), json.dumps(RECORDS, indent=2), LINES.replace("\n", "\n\n")])
def test_json_has_a_line_for_each_record(data, name):
    assert text_of(data, name) == f"```json\n{LINES}\n```"


def test_json_keeps_numbers_and_repeated_keys_as_written():
    record = '{"a": 1.50, "a": 1e400, "b": 12345678901234567890123}'
    assert text_of(f"[{record}]", "a.json") == f"```json\n{record}\n```"


def test_a_long_member_is_a_section_whose_chunks_hold_whole_records():
    ships = [{"id": number, "port": "Hull"} for number in range(60)]
    chunks = chunk_text(json.dumps({"year": 2024, "ships": ships}), name="a.json", max_tokens=64, overlap=0)
    assert chunks[-1].headings == ["ships"]
    assert [json.loads(line) for chunk in chunks for line in chunk.text.split("\n") if line.startswith("{")] == ships


@pytest.mark.parametrize("text", ['// Ships\n{\n  "a": 1,\n}', '{"a": [1, 2'])
def test_faulty_json_is_kept_as_it_is(text):
    assert text_of(text, "a.json") == f"```json\n{text}\n```"


def test_a_bad_line_leaves_the_other_records_as_they_were():
    lines = "\n".join(json.dumps(record, separators=(",", ":")) for record in RECORDS)
    assert text_of(lines + '\n{"id":', "a.jsonl") == f'```json\n{LINES}\n{{"id":\n```'
