#!/usr/bin/env python3
"""Times `medrule check` beside `typos`, one thread each: run.py MEDRULE NOTES.jsonl[.gz]...

Each note becomes a file of its own, since typos reads no JSON Lines. Needs hyperfine and typos on the PATH.
"""

import gzip
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def read_notes(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line)["text"] for line in data.splitlines()]


def compare(name: str, medrule: str, target: Path, runs: int) -> None:
    commands = [
        shlex.join([medrule, "check", "--threads", "1", "--format", "concise", str(target)]),
        shlex.join(["typos", "--threads", "1", "--format", "brief", str(target)]),
    ]
    with tempfile.NamedTemporaryFile() as report:
        options = ["--shell=none", "--ignore-failure", "--warmup=2", f"--runs={runs}", f"--export-json={report.name}"]
        subprocess.run(["hyperfine", *options, *commands], check=True, capture_output=True)
        ours, theirs = json.load(report)["results"]
    if not set(ours["exit_codes"]) <= {0, 1}:
        sys.exit(f"medrule could not check {name}")
    first, second = ours["median"] * 1000, theirs["median"] * 1000
    print(f"{name}: medrule {first:.1f} ms, typos {second:.1f} ms, ratio {first / second:.2f}")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    medrule = str(Path(sys.argv[1]).resolve())
    notes = sorted((note for name in sys.argv[2:] for note in read_notes(Path(name))), key=len)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{index}.txt") for index in range(len(notes))]
        for file, note in zip(files, notes, strict=True):
            file.write_text(note, encoding="utf-8")
        compare(f"{len(notes)} notes, {sum(map(len, notes)) / 1e6:.1f} MB", medrule, Path(folder), runs=10)
        listing = [file for file, note in zip(files, notes, strict=True) if "MEDICATIONS" in note] or files
        compare("the median note with a medication list", medrule, listing[len(listing) // 2], runs=100)


if __name__ == "__main__":
    main()
