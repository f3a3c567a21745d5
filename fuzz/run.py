"""Fuzzes Chunkmill's own parsers with atheris. See README.md beside this file."""

import argparse
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

FOLDER = Path(__file__).parent
FINDINGS = FOLDER / "findings"
TARGETS = sorted(path.stem for path in (FOLDER / "targets").glob("*.py"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", choices=TARGETS, help="default: each in turn")
    parser.add_argument("--seconds", type=int, default=60, help="for each target (default: 60)")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run the target on one saved input")
    parser.add_argument("--corpus", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.replay and not arguments.target:
        parser.error("--replay needs a target")
    if arguments.replay:
        import_module(f"targets.{arguments.target}").check(arguments.replay.read_bytes())
    elif arguments.corpus:
        fuzz(arguments.target, arguments.seconds, arguments.corpus)
    else:
        targets = [arguments.target] if arguments.target else TARGETS
        failed = [target for target in targets if not survives(target, arguments.seconds)]
        print(f"Faults in {', '.join(failed)}; inputs are in {FINDINGS}" if failed else "No fault found.")
        return bool(failed)
    return 0


def survives(target: str, seconds: int) -> bool:
    """Each target gets a process of its own, because libFuzzer ends the one that it runs in."""
    with tempfile.TemporaryDirectory() as corpus:
        command = [sys.executable, __file__, target, f"--seconds={seconds}", f"--corpus={corpus}"]
        return subprocess.run(command).returncode == 0


def fuzz(name: str, seconds: int, corpus: Path) -> None:
    import atheris

    # The seeds run inside the block, so that the modules which load on first use are instrumented too.
    with atheris.instrument_imports(include=["chunkmill"]):
        target = import_module(f"targets.{name}")
        for number, seed in enumerate(target.seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
            target.check(seed)
    dictionary = corpus / "dictionary"
    dictionary.write_text("".join('"' + re.sub("(..)", r"\\x\1", word.encode().hex()) + '"\n' for word in target.WORDS))
    FINDINGS.mkdir(exist_ok=True)
    options = [f"-max_total_time={seconds}", f"-dict={dictionary}", f"-artifact_prefix={FINDINGS / name}-"]
    options += ["-timeout=10", "-rss_limit_mb=1024", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *options], target.check)
    atheris.Fuzz()


if __name__ == "__main__":
    sys.exit(main())
