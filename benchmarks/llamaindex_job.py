"""FOLDER WORKERS: the job of `chunkmill run`, done with LlamaIndex's reader and IngestionPipeline. No embedding."""

import sys
import tempfile

from llama_index.core import SimpleDirectoryReader
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter

if __name__ == "__main__":
    folder, workers = sys.argv[1], int(sys.argv[2])
    documents = SimpleDirectoryReader(folder, recursive=True).load_data(num_workers=workers)
    pipeline = IngestionPipeline(
        transformations=[SentenceSplitter(chunk_size=512, chunk_overlap=51)], disable_cache=True
    )
    with tempfile.TemporaryFile("w") as output:
        # The pipeline's own `num_workers` is left unset, because its pool can hang for good.
        for node in pipeline.run(documents=documents):
            print(node.to_json(), file=output)
