"""`eval` and `tune`."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from chunkmill import UsageError, load_settings
from tests.support.command import chunkmill
from tests.support.quality import DOCS, EXAMPLES

ONE_FACT_EACH = ("--max-tokens", 20, "--overlap", 0)


def test_eval_scores_chunks_that_are_exactly_the_answers(canal):
    figures = canal.figures("eval", *ONE_FACT_EACH, "-k", 1)
    assert (figures["documents"], figures["questions"], figures["chunks"]) == (1, 24, 24)
    for measure in ("recall_in_budget", "recall", "precision", "iou"):
        assert figures[measure] == {"mean": 100, "low": 100, "high": 100}
    assert canal.figures("eval", *ONE_FACT_EACH, "-k", 2)["precision"]["mean"] == pytest.approx(50, abs=2)


def test_overlap_counts_as_delivered(canal):
    canal.ask({"question": "b0", "quote": "Barge b1"})
    recalls = [canal.figures("eval", "--max-tokens", 24, "--overlap", n, "-k", 1)["recall"]["mean"] for n in (0, 30)]
    assert recalls == [0, 100]


def test_missing_quotes_and_unreadable_documents_are_reported(canal):
    Path("broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    canal.ask(
        {"question": "b1", "quotes": [canal.facts[1], "Never written."]},
        {"question": "b2", "quote": canal.facts[2], "document": "river.md"},
    )
    result = canal.run("eval", status=1)
    assert result.stdout.startswith("1 question on 1 document, retrieved by BM25")
    assert "lower --budget" in result.stdout
    for report in ("broken.pdf: ", "'Never written.'", "no document named river.md", "Questions left with none: 1"):
        assert report in result.stderr
    canal.ask({"question": "b1", "quote": "Never written."})
    with pytest.raises(UsageError, match="no quote was found"):
        canal.run("eval")


def test_the_sample_questions_are_all_found_by_the_installed_command():
    done = chunkmill("eval", EXAMPLES, DOCS.parent / "examples/questions.csv")
    assert done.stderr == ""
    assert "Recall within 1,000 tokens" in done.stdout


def test_tune_finds_a_real_gain_and_writes_settings_that_give_it(canal):
    Path("base.toml").write_text('overlap = 0\n[[rules]]\npath = "faq/**"\nstrategy = "qa"\n')
    options = "--budget", 14, "--config", "base.toml", "--exclude", "*.toml", "--try", "max-tokens=20, 100"
    figures = canal.figures("tune", *options)
    assert (figures["winner"]["settings"], figures["winner"]["held_out"]) == ({"max_tokens": 20}, 100)
    assert figures["gain"]["low"] > 0 and not figures["noise"]
    assert load_settings("tuned.toml").stored() == load_settings("base.toml", max_tokens=20).stored()
    dots = ElementTree.parse("tuned.svg").findall("{*}circle[@class='']")
    assert len(dots) == len(figures["trials"]) == 3
    assert min(dots, key=lambda dot: int(dot.get("cy")))[0].text.startswith("max_tokens=20: 100.0%")
    again = canal.run("tune", *options).stdout
    assert "on 1 document," in again and "beyond noise" in " ".join(again.split())


def test_tune_says_when_a_win_is_noise_and_leaves_given_options_alone(canal):
    canal.ask(*({"question": f"b{n} " + "?" * m, "quote": canal.facts[n]} for n in (0, 23) for m in range(5)))
    figures = canal.figures("tune", "--budget", 14, "--try", "max_tokens=20")
    assert figures["winner"] != figures["current"] and figures["noise"]
    assert "is noise" in Path("tuned.toml").read_text().replace("\n# ", " ")
    figures = canal.figures("tune", "--max-tokens", 64, "--strategy", "auto")
    assert [trial["settings"] for trial in figures["trials"]] == [{"overlap": 10}, {"overlap": 0}]


def test_tune_takes_presets_and_aliases(canal):
    figures = canal.figures("tune", "--budget", 14, "--try", "preset=general,list", "--try", "chunk_token_num=20")
    assert {trial["settings"]["preset"] for trial in figures["trials"]} == {None, "general", "list"}
    assert figures["winner"]["settings"]["max_tokens"] == 20
    assert load_settings("tuned.toml").stored() == load_settings(**figures["winner"]["settings"]).stored()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--try", "engine=auto,plaintext"), "cannot vary engine"),
        (("--try", "max_tokens=64,3"), "max_tokens"),
        (("--try", "strategy=auto,best"), "unknown strategy"),
        (("--try", "preset=general,poetry"), "unknown preset"),
        (("--try", "max_token=64"), "did you mean max_tokens"),
        (("--try", "split_pages=true,false"), "strategy=A,B"),
        (("--try", "max_tokens"), "KEY=A,B"),
        (("--try", "max_tokens=512"), "nothing to compare"),
        (("-o", "missing/tuned.toml"), "folder that exists"),
        (("--cache", "vectors"), "--model"),
        (("--include", "*.pdf"), "no document"),
        ((), "at least 10 questions"),
    ],
)
def test_tune_refuses_wrong_use_and_writes_nothing(canal, options, message):
    canal.ask({"question": "b1", "quote": canal.facts[1]})
    with pytest.raises(UsageError, match=message):
        canal.run("tune", *options)
    assert not list(Path().glob("tuned.*"))
