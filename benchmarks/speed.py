"""Chunkmill beside its peers in one run, on the Markdown and PDF files of a folder. See docs/performance.md."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import pypdfium2
from peers import peers

from chunkmill.chunking.tokens.openai import local_vocabulary, read_encoding

MAX_TOKENS = 512


def cpu_seconds(work):
    """Of this process and its children."""

    def used():
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    before = used()
    work()
    return used() - before


def wall_seconds(work):
    before = time.perf_counter()
    work()
    return time.perf_counter() - before


def timed(rounds, clock, contenders):
    """Each round's times. They take turns, so that a busy spell slows all alike."""
    return [{name: clock(work) for name, work in contenders.items()} for _ in range(rounds)]


def report(title, rounds):
    """Medians. The ratio is to the first contender's time in the same round."""
    unit = next(iter(rounds[0]))
    print(f"\n| {title} | Seconds | Ratio | Middle half of the ratios |\n|---|---|---|---|")
    for name in rounds[0]:
        low, ratio, high = quantiles([times[name] / times[unit] for times in rounds], method="inclusive")
        print(f"| {name} | {median(times[name] for times in rounds):.2f} | {ratio:.2f} | {low:.2f} to {high:.2f} |")


def command(*arguments):
    return partial(subprocess.run, arguments, capture_output=True, check=True, timeout=600)


def one_core(title, options, files, warm_up, rivals):
    """Our time is that of the whole command, less that of the same command on one small file."""
    chunk = options.command, "chunk", "--overlap", "0", warm_up
    contenders = {name: lambda work=work: [work(file) for file in files] for name, work in rivals.items()}
    rounds = timed(
        options.rounds, cpu_seconds, contenders | {"Chunkmill": command(*chunk, *files), "": command(*chunk)}
    )
    for times in rounds:
        times["Chunkmill"] -= times.pop("")
    report(f"{len(files)} {title} files, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB, CPU", rounds)


def markdown(options):
    files, encoding = sorted(options.corpus.rglob("*.md")), read_encoding(local_vocabulary())
    rivals = {"one tiktoken pass": lambda file: len(encoding.encode_ordinary(file.read_text()))}
    for name, split in peers(MAX_TOKENS).items():
        rivals[name] = lambda file, split=split: len(json.dumps(split(file.read_text())))
    one_core("Markdown", options, files, smallest(files), rivals)


def pdf(options):
    files = sorted(options.corpus.rglob("*.pdf"))

    def plain_text(file):
        return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)]

    one_core("PDF", options, files, smallest(files), {"one PDFium plain-text pass": plain_text})


def job(options):
    """Whole processes from start to end, each given every core."""

    def ours():
        with tempfile.TemporaryDirectory() as dest:
            command(options.command, "run", options.corpus, dest)()

    script, cores = Path(__file__).with_name("llamaindex_job.py"), len(os.sched_getaffinity(0))
    theirs = {
        f"LlamaIndex, num_workers={count}": command(sys.executable, script, options.corpus, str(count))
        for count in sorted({1, cores})
    }
    report(
        f"A whole job on {cores} cores, wall clock", timed(options.rounds, wall_seconds, {"Chunkmill": ours} | theirs)
    )


def start(options):
    small = Path(__file__).parent.parent / "examples/documents/handbook.md"
    contenders = {
        "python -c pass": command(Path(options.command).with_name("python"), "-c", "pass"),
        "chunkmill --help": command(options.command, "--help"),
        "chunkmill chunk handbook.md": command(options.command, "chunk", small),
    }
    report("Start-up, wall clock", timed(options.rounds, wall_seconds, contenders))


def smallest(files):
    if not files:
        sys.exit("the corpus has no such files; leave this measure out with --only")
    return min(files, key=lambda file: file.stat().st_size)


def main():
    measures = {measure.__name__: measure for measure in (markdown, pdf, job, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--rounds", type=int, default=9, help="two or more")
    parser.add_argument("--command", default=Path(sys.executable).with_name("chunkmill"), help="another install")
    options = parser.parse_args()
    for name in options.only:
        measures[name](options)


if __name__ == "__main__":
    main()
