"""An edit leaves the ids of distant chunks alone."""

import random
from statistics import mean

import pytest

from chunkmill import chunk_text
from tests.support.collections import prose

PARAGRAPHS = prose(1, 120).split("\n\n")


def new_chunks_for_each_edit(**options):
    before = {chunk.id for chunk in chunk_text("\n\n".join(PARAGRAPHS), **options)}
    counts = []
    for place in random.Random(0).sample(range(1, len(PARAGRAPHS) - 1), 30):
        edited = PARAGRAPHS.copy()
        edited[place] += " A heron landed on the rail and stayed there until the evening boat came in."
        counts.append(sum(chunk.id not in before for chunk in chunk_text("\n\n".join(edited), **options)))
    return counts


@pytest.mark.parametrize("overlap", [0, 10])
def test_an_added_sentence_changes_one_or_two_chunks(overlap):
    counts = new_chunks_for_each_edit(max_tokens=256, overlap=overlap)
    assert mean(counts) <= 1.6
    assert max(counts) <= 4


def test_greedy_packing_lets_an_edit_move_the_cuts_after_it():
    assert max(new_chunks_for_each_edit(max_tokens=256, overlap=0, packing="greedy")) > 4
