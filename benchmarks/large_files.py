"""Time and memory of `chunkmill chunk` on one large or awkward file, at a tenth of the size and at the full size."""

import argparse
import base64
import itertools
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("chunkmill"))
ADDRESS_SPACE = 6 << 30
CPU_SECONDS = 600


def repeated(unit, opening=""):
    return lambda size: opening + unit * (size // len(unit.encode()))


def numbered(line, opening=""):
    return lambda size: opening + "".join(map(line, range(size // len(line(size // 100)))))


def manual(number):
    words = random.Random(number).choices(["sluice", "the", "gear", "turns", "when", "grain", "is", "dry"], k=60)
    return (
        f"## Step {number}\n\n{' '.join(words).capitalize()}. It is checked on day {number}.\n\n"
        f"- Open gate {number}\n  - Note the level\n- Close it\n\n```sh\nmill start --stone {number}\n```\n\n"
        f"| Part | Count |\n|---|---|\n| cog | {number} |\n\n"
    )


def ledger_row(number):
    return (
        f"{number},2026-01-{number % 28 + 1:02},Customer {number % 977},wheat flour,{number % 50},{number * 0.37:.2f}\n"
    )


def staircase(size):
    depths = itertools.cycle(range(1000))
    return "".join(f"{'  ' * next(depths)}- step\n" for _ in range(size // 1000))


# Each shape's file name, its full size in megabytes, and its text at a size in bytes.
SHAPES = {
    "markdown": ("a.md", 100, numbered(manual)),
    "csv": (
        "a.csv",
        25,
        lambda size: "id,day,customer,item,sacks,price\n" + "".join(map(ledger_row, range(size // 50))),
    ),
    "spaces": ("a.md", 4, lambda size: f"a{' ' * size}b"),
    "blank-lines": ("a.md", 4, lambda size: "a" + "\n" * size + "b"),
    "one-letter": ("a.md", 4, repeated("a")),
    "base64": ("a.md", 4, lambda size: base64.b64encode(random.Random(0).randbytes(size * 3 // 4)).decode()),
    "one-line": ("a.txt", 4, repeated("word ")),
    "full-stops": ("a.md", 4, repeated(".")),
    "chinese": ("a.txt", 4, repeated("水车转动磨盘")),
    "combining-marks": ("a.md", 1, repeated("\u0301", "e")),
    "flags": ("a.md", 1, repeated("🇳🇱")),
    "headings": ("a.md", 4, numbered("# Heading {}\n".format)),
    "nested-lists": ("a.md", 4, staircase),
    "list-marks": ("a.md", 1, repeated("- ")),
    "nested-quotes": ("a.md", 4, repeated(">" * 2000 + " a\n")),
    "nested-html": ("a.html", 4, repeated("<div>a ")),
    "unclosed-fence": ("a.md", 4, numbered("line {}\n".format, "```\n")),
    "unclosed-tables": ("a.md", 4, repeated("<table><tr><td>a\n\n")),
    "brackets": ("a.md", 4, repeated("![a](")),
    "ragged-table": ("a.md", 4, numbered(lambda n: "| a " * (n % 40 + 1) + "|\n", "| A | B |\n|---|---|\n")),
    "wide-table": ("a.md", 1, lambda size: "\n".join(cell * (size // 12) + "|" for cell in ("| A ", "|---", "| 1 "))),
}


def cost(file, options):
    """CPU seconds, peak megabytes, and what the command said if it failed."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = [COMMAND, "chunk", file, *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=cap) as process:
        said = process.stderr.read().decode().strip()
        _, status, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, (said or f"status {status}") if status else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `chunkmill chunk`.")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    arguments, options = parser.parse_known_args()
    print("| File | MB | Seconds at a tenth | Seconds | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in arguments.shapes:
            name, megabytes, write = SHAPES[shape]
            file, costs = Path(folder, name), []
            for share in (0.1, 1):
                file.write_text(write(int(megabytes * arguments.scale * share * 1e6)))
                costs.append(cost(file, options))
            (tenth, _, _), (seconds, peak, said) = costs
            print(f"| {shape} | {file.stat().st_size / 1e6:.1f} | {tenth:.1f} | {seconds:.1f} | {peak} | {said}")


if __name__ == "__main__":
    main()
