"""The preview page, as a person uses it."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from chunkmill import DocumentError, UsageError, chunk_file
from tests.support.chunks import sentences
from tests.support.quality import EXAMPLES, PDF, invoke

HANDBOOK = EXAMPLES / "handbook.md"


def selected(page):
    return page.locator("article[aria-current]")


def after(page, *keys):
    """The id of the chunk that is selected once the keys are pressed."""
    for key in keys:
        page.keyboard.press(key)
    return selected(page).get_attribute("id")


def brightness(page):
    red, *_ = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
    return "light" if int(red) > 127 else "dark"


def test_cards_hold_each_chunks_exact_text_and_tell_its_parts_apart(show):
    page, chunks = show(HANDBOOK, "--max-tokens", 64), chunk_file(HANDBOOK, max_tokens=64)
    assert page.locator("article .body").all_text_contents() == [chunk.text for chunk in chunks]
    assert page.locator("article .size").all_text_contents() == [f"{chunk.tokens} tokens" for chunk in chunks]
    counts = page.locator(".bars button").evaluate_all("bars => bars.map(bar => +bar.title.split(': ')[1])")
    assert sum(counts) == len(chunks)
    chunk = next(c for c in chunks if c.metadata["context_chars"] and "overlap_chars" in c.metadata)
    card, [(start, end)] = page.locator(f"#A{chunk.index}"), chunk.spans
    assert card.locator(".own").text_content() == HANDBOOK.read_text(encoding="utf-8")[start:end]
    expect(card.locator(".overlap")).to_be_visible()
    page.keyboard.press("o")
    expect(card.locator(".overlap")).to_be_hidden()
    expect(card.locator(".context")).to_be_hidden()


def test_a_documents_text_and_name_stay_text(show, tmp_path):
    markup = "</script></span><b class=stray>bold</b> <img class=stray src=pic.png> \"' &amp; {script}"
    file = tmp_path / "<b class=stray>&amp;.md"
    file.write_text(f"---\ntitle: '\"><b class=stray>'\n---\n\n# {markup}\n\n{markup}\n\n![a](pic.png) \x1b[31m\n")
    page = show(file, "--set", f"metadata.note={markup}")
    assert page.locator(".stray, img, a").count() == 0
    assert page.locator("h1").text_content() == str(file)
    assert page.locator(".body").text_content() == chunk_file(file)[0].text.replace("\x1b", "␛")
    assert "<b class=stray>" in page.locator("#record").text_content()


def test_the_keyboard_moves_tours_and_switches_theme(show):
    page, chunks = show(HANDBOOK, "--max-tokens", 64, anchor="#A1"), chunk_file(HANDBOOK, max_tokens=64)
    assert [after(page), after(page, "j", "j"), after(page, "k")] == ["A1", "A3", "A2"]
    expect(selected(page)).to_be_focused()
    assert chunks[2].id in page.locator("#record").text_content()
    assert [after(page, "End", "j"), after(page, "Home", "k")] == [f"A{len(chunks) - 1}", "A0"]
    stops = [f"A{chunk.index}" for chunk in chunks[1:] if chunk.metadata["cut"] == "heading"]
    page.locator("button[data-cut=heading]").focus()
    assert [after(page, "Enter"), after(page, "n")] == stops[:2]

    assert brightness(page) == "light"
    page.emulate_media(color_scheme="dark")
    assert brightness(page) == "dark"
    page.keyboard.press("t")
    assert brightness(page) == "light"


def test_compared_sides_stand_level(show, tmp_path):
    (tmp_path / "other.toml").write_text("max_tokens = 64")
    page = show(HANDBOOK, "--max-tokens", 128, "--compare", tmp_path / "other.toml", "--compare", "overlap=0")
    labels = ["Amax_tokens=128 overlap=10", "Bmax_tokens=64 overlap=0"]
    assert page.locator(".summary h2").all_text_contents() == labels
    left, right = chunk_file(HANDBOOK, max_tokens=128), chunk_file(HANDBOOK, max_tokens=64, overlap=0)
    assert page.locator("article[data-side=B] .body").all_text_contents() == [chunk.text for chunk in right]
    a, b = next((a.index, b.index) for a in left[1:] for b in right if a.spans[0][0] == b.spans[0][0])
    first, second = page.locator(f"#A{a}").bounding_box(), page.locator(f"#B{b}").bounding_box()
    assert first["y"] == second["y"] and first["x"] + first["width"] < second["x"]
    assert [after(page, *"j" * a, "ArrowRight"), after(page, "ArrowLeft")] == [f"B{b}", f"A{a}"]


def test_a_pdfs_boxes_lie_on_its_printed_words_and_lead_to_their_chunks(show):
    page, chunks = show(PDF, "--max-tokens", 200, "--page-images", 2), chunk_file(PDF, max_tokens=200)
    assert page.locator("rect").count() == sum(box.page <= 2 for chunk in chunks for box in chunk.boxes)
    expect(page.locator("#pages .note")).to_contain_text("2 of 3 pages")
    assert page.locator("rect.selected").count() == len(chunks[0].boxes)
    title = page.locator("rect.selected").first.bounding_box()
    inside, beside = (
        Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("L").getextrema()[0]
        for clip in (title, title | {"x": title["x"] - 30, "width": 25})
    )
    assert inside < 60 and beside > 240
    box = page.locator("#page2 rect").last
    target = box.get_attribute("data-chunk")
    box.click()
    assert after(page) == target
    expect(selected(page)).to_be_in_viewport()


def test_two_thousand_chunks_are_laid_out_only_where_they_are_seen(show, tmp_path):
    file = tmp_path / "long.md"
    file.write_text("\n\n".join(sentences(2, first=2 * n) for n in range(2000)))
    page = show(file, "--max-tokens", 32, "--overlap", 0)
    assert after(page, "End") == "A1999"
    expect(selected(page)).to_be_in_viewport()
    drawn = "cards => cards.filter(card => card.checkVisibility({contentVisibilityAuto: true})).length"
    assert 0 < page.locator("article").evaluate_all(drawn) < 200


def test_an_empty_document_says_so(show, tmp_path):
    (tmp_path / "empty.md").write_text("\n")
    page = show(tmp_path / "empty.md")
    expect(page.locator("main")).to_contain_text("no chunks")
    for key in "jot":
        page.keyboard.press(key)
    assert brightness(page) == "dark"


def test_wrong_use_is_refused_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.html").write_text("<p>Kept.</p>")
    with pytest.raises(UsageError, match="itself"):
        invoke("preview", "a.html", "-o", "./a.html")
    with pytest.raises(UsageError, match="max_tokens"):
        invoke("preview", "a.html", "--compare", "max_tokens=3")
    with pytest.raises(DocumentError, match=r"^absent\.md: cannot read"):
        invoke("preview", "absent.md")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["<p>Kept.</p>"]
    assert invoke("preview", "a.html").stdout == "a.preview.html\n"
