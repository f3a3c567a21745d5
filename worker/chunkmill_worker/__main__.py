"""`python -m chunkmill_worker` is the `chunkmill` command."""

from chunkmill_worker.cli import main

if __name__ == "__main__":
    main()
