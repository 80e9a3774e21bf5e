"""Every speed figure of the linter and the server, each beside its peer: speed.py MEDRULE NOTES.jsonl[.gz]...

`benches/run` installs the peers and calls this. Each note becomes a file of its own, since typos reads no JSON Lines.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import server

ROUNDS = 5
GROWTH_BYTES = 400_000


def milliseconds(commands: Sequence[Sequence[str]], runs: int) -> list[float]:
    """Each command's median. They take turns, so that a busy moment falls on all alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(ROUNDS):
        with tempfile.NamedTemporaryFile() as report:
            options = ["--shell=none", "-i", "--warmup=1", f"--runs={runs}", f"--export-json={report.name}"]
            subprocess.run(["hyperfine", *options, *map(shlex.join, commands)], check=True, capture_output=True)
            results = json.load(report)["results"]
        for own, result in zip(times, results, strict=True):
            # typos exits with 2 when it finds a typo.
            if not set(result["exit_codes"]) <= ({0, 2} if result["command"].startswith("typos") else {0, 1}):
                sys.exit(f"failed: {result['command']}")
            own += result["times"]
    return [statistics.median(own) * 1000 for own in times]


def check(medrule: str, target: Path, threads: int = 1) -> list[str]:
    return [medrule, "check", "--threads", str(threads), "--format", "concise", str(target)]


def typos(target: Path) -> list[str]:
    return ["typos", "--threads", "1", "--format", "brief", str(target)]


def in_bulk(medrule: str, folder: Path, medspacy: str | None) -> Iterator[str]:
    one, two, peer = milliseconds([check(medrule, folder), check(medrule, folder, threads=2), typos(folder)], runs=4)
    yield f"one thread: {one:.0f} ms; typos {peer:.0f} ms; {peer / one:.2f}x as fast"
    yield f"two threads: {two:.0f} ms; {one / two:.2f}x one"
    if medspacy:
        script = Path(__file__).with_name("medspacy_peer.py")
        seconds = float(subprocess.check_output([medspacy, script, folder]))
        yield f"medspaCy, without its start-up: {seconds:.0f} s; one thread is {seconds * 1000 / one:.0f}x as fast"


def one_note(medrule: str, file: Path) -> str:
    ours, peer = milliseconds([check(medrule, file), typos(file)], runs=30)
    return f"one note, start to exit: {ours:.1f} ms; typos {peer:.1f} ms; {ours / peer:.2f}x its time"


def growth(medrule: str, notes: Sequence[str], folder: Path) -> Iterator[str]:
    """Each text is one record, large enough that start-up hides nothing."""

    def repeated(text: str) -> Callable[[int], str]:
        return lambda times: text * (GROWTH_BYTES // len(text) * times)

    def unknown(times: int) -> str:
        words = ("".join(chr(97 + int(digit)) for digit in f"{n:06}") for n in range(GROWTH_BYTES // 20 * times))
        return "Medications:\n" + "".join(f"- zorb{word}x 5 mg\n" for word in words)

    prose = "\n\n".join(notes)[:GROWTH_BYTES]
    kinds: dict[str, Callable[[int], str]] = {
        "the text": repeated(prose),
        "the mentions": repeated("Takes simvastatin and Vicodin. Start clarithromycin or Tylenol.\n"),
        "the claims": repeated("Zocor is safe with Biaxin.\n"),
        "the unknown names": unknown,
        "one line": repeated(" ".join(prose.split())),
        "one sentence": repeated("takes simvastatin 40 mg and clarithromycin, "),
    }
    for name, text in kinds.items():
        files = [folder / f"{times}.txt" for times in (1, 10)]
        for file in files:
            file.write_text(text(int(file.stem)), encoding="utf-8")
        small, large = milliseconds([check(medrule, file) for file in files], runs=1)
        yield f"ten times {name}: {small:.0f} ms to {large:.0f} ms; {large / small:.1f}x"


def main() -> None:
    parts = ["bulk", "note", "growth", "server"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("medrule", type=Path)
    parser.add_argument("notes", type=Path, nargs="+")
    parser.add_argument("--medspacy", metavar="PYTHON", help="a Python that has medspaCy; it takes minutes")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    given = parser.parse_args()
    medrule = str(given.medrule.resolve())
    notes = [note for path in given.notes for note in server.read_notes(path)]
    print(f"{len(notes)} notes, {sum(map(len, notes)) / 1e6:.1f} MB")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        files = {Path(folder, f"{index}.txt"): note for index, note in enumerate(sorted(notes, key=len))}
        for file, note in files.items():
            file.write_text(note, encoding="utf-8")
        listing = [file for file, note in files.items() if "MEDICATIONS" in note] or list(files)
        figures: dict[str, Callable[[], Sequence[str] | Iterator[str]]] = {
            "bulk": lambda: in_bulk(medrule, Path(folder), given.medspacy),
            "note": lambda: [one_note(medrule, listing[len(listing) // 2])],
            "growth": lambda: growth(medrule, notes, Path(scratch)),
            "server": lambda: server.measure(medrule, given.notes).lines(),
        }
        for part in given.only:
            for line in figures[part]():
                print(line, flush=True)


if __name__ == "__main__":
    main()
