"""Keeps a pgvector index equal to a collection, and searches it. PGHOST, PGUSER and the like name the database.

python index.py sync COLLECTION
python index.py ask "QUESTION"
"""

import sys
import textwrap
from collections import Counter

import numpy as np
import onnxruntime
import psycopg
from huggingface_hub import hf_hub_download
from psycopg.types.json import Jsonb
from tokenizers import Tokenizer

from chunkmill import ChunkmillError, Collection

MODEL = "Xenova/all-MiniLM-L6-v2"
SCHEMA = """
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE TABLE IF NOT EXISTS chunks (id uuid PRIMARY KEY, record jsonb NOT NULL, embedding vector(384) NOT NULL);
    CREATE INDEX IF NOT EXISTS chunks_by_embedding ON chunks USING hnsw (embedding vector_cosine_ops);
    CREATE TABLE IF NOT EXISTS feed AS SELECT 0 AS since;
"""


class Model:
    def __init__(self) -> None:
        self._session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)

    def embed(self, text: str) -> str:
        """The mean of the tokens' vectors, as pgvector reads it."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return str(self._session.run(None, inputs)[0][0].mean(axis=0).tolist())


def sync(database: psycopg.Connection, model: Model, collection: str) -> None:
    """The changes and the cursor are one transaction, so after a crash the next sync starts from the same place."""
    [since] = database.execute("SELECT since FROM feed FOR UPDATE").fetchone()
    done = Counter()
    for change in Collection(collection).changes(since):
        chunk = change.chunk
        if change.op == "add":
            row = chunk.id, Jsonb(chunk.to_dict()), model.embed(chunk.text)
            database.execute("INSERT INTO chunks VALUES (%s, %s, %s)", row)
        elif change.op == "update":  # The text is the same, so its vector is too.
            database.execute("UPDATE chunks SET record = %s WHERE id = %s", (Jsonb(chunk.to_dict()), chunk.id))
        elif change.op == "remove":
            database.execute("DELETE FROM chunks WHERE id = %s", (chunk.id,))
        else:
            database.execute("UPDATE feed SET since = %s", (change.commit,))
        done[change.op] += 1
    [total] = database.execute("SELECT count(*) FROM chunks").fetchone()
    print(f"Embedded {done['add']}, updated {done['update']}, removed {done['remove']}. The index holds {total}.")


def ask(database: psycopg.Connection, model: Model, question: str) -> None:
    """Prints the two nearest chunks, and where they come from."""
    nearest = "SELECT record, 1 - (embedding <=> %(query)s) FROM chunks ORDER BY embedding <=> %(query)s LIMIT 2"
    for chunk, similarity in database.execute(nearest, {"query": model.embed(question)}):
        noun, numbers = ("page", chunk["pages"]) if chunk["pages"] else ("line", chunk["metadata"]["lines"])
        place = f"{noun} {numbers[0]}" if numbers[0] == numbers[-1] else f"{noun}s {numbers[0]}-{numbers[-1]}"
        print(f"[{chunk['document']}, {place}; similarity {similarity:.2f}]")
        print(textwrap.indent(chunk["text"], "    "))


if __name__ == "__main__":
    commands = {"sync": sync, "ask": ask}
    if len(sys.argv) != 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    try:
        with psycopg.connect() as connection:
            connection.execute(SCHEMA)
            connection.commit()
            commands[sys.argv[1]](connection, Model(), sys.argv[2])
    except (ChunkmillError, psycopg.Error) as error:
        sys.exit(str(error))
