#!/usr/bin/env python3
"""Times keystrokes through the protocol, and watches the server's memory: server.py MEDRULE NOTES.jsonl[.gz]...

A keystroke is timed from the first byte of its `didChange` to the last byte of that version's diagnostics. The typist
writes a sentence that names drugs at a place drawn by seed, rubs it out, and moves on. Memory is read from /proc.
"""

import argparse
import gzip
import json
import random
import re
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

URI = "untitled:bench"
SENTENCE = "Takes simvastatin, and starts clarithromycin {} mg today. "
HEADING = re.compile(r"[A-Z][A-Z /&-]+:|^[A-Z /&-]+$|^\[\w+\]|[:#]", re.MULTILINE)


@dataclass
class Latency:
    """In milliseconds."""

    median: float
    p99: float
    keystrokes: int
    diagnostics: int


@dataclass
class Memory:
    """Resident megabytes, after a tenth of the edits and after all."""

    early: float
    late: float
    peak: float
    edits: int


@dataclass
class Figures:
    note: Latency
    transcript: Latency
    memory: Memory

    def lines(self) -> list[str]:
        lines = [
            f"keystroke, {name}: median {timed.median:.2f} ms, p99 {timed.p99:.2f} ms"
            f" ({timed.keystrokes} keystrokes, {timed.diagnostics} diagnostics)"
            for name, timed in [("10 KB note", self.note), ("1 MB transcript", self.transcript)]
        ]
        memory = self.memory
        return [
            *lines,
            f"server memory: {memory.early:.1f} MB after {memory.edits // 10} edits,"
            f" {memory.late:.1f} MB after {memory.edits}, peak {memory.peak:.1f} MB",
        ]


class Server:
    """One document in a server with no model."""

    def __init__(self, command: Sequence[str], text: str) -> None:
        self.process = subprocess.Popen([*command, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output, self.version = self.process.stdin, self.process.stdout, 1
        # Python counts characters, as UTF-32 does.
        capabilities = {"general": {"positionEncodings": ["utf-32"]}}
        self.send("initialize", {"capabilities": capabilities, "initializationOptions": {"ghostText": False}}, id=1)
        self.receive()
        self.send("initialized", {})
        item = {"uri": URI, "languageId": "clinical-note", "version": 1, "text": text}
        self.send("textDocument/didOpen", {"textDocument": item})
        self.diagnostics = self.published()[1]

    def send(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> tuple[float, Any]:
        """When the next message had arrived, and the message."""
        header = self.output.readline()
        if not header:
            raise RuntimeError("the server ended")
        self.output.readline()
        body = self.output.read(int(header.split(b":")[1]))
        return time.perf_counter(), json.loads(body)

    def published(self) -> tuple[float, int]:
        while True:
            arrived, message = self.receive()
            if message.get("method") == "textDocument/publishDiagnostics":
                found = message["params"]["diagnostics"]
                if message["params"]["version"] != self.version or any("code" not in one for one in found):
                    raise RuntimeError(f"the server did not check version {self.version}: {found[-1:]}")
                return arrived, len(found)

    def press(self, change: object) -> float:
        self.version += 1
        params = {"textDocument": {"uri": URI, "version": self.version}, "contentChanges": [change]}
        started = time.perf_counter()
        self.send("textDocument/didChange", params)
        return (self.published()[0] - started) * 1000

    def megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        self.process.communicate()


def keystrokes(text: str) -> Iterator[object]:
    """Each sentence has a dose of its own, so that no reading of it is ever in a cache."""
    draw, lines = random.Random(1), text.split("\n")
    while True:
        line = draw.randrange(len(lines))
        start = draw.choice([0, *(stop.end() for stop in re.finditer(r"[.:] ", lines[line]))])
        sentence = SENTENCE.format(draw.randrange(10**6))
        places = [{"line": line, "character": start + typed} for typed in range(len(sentence) + 1)]
        for at, character in enumerate(sentence):
            yield {"range": {"start": places[at], "end": places[at]}, "text": character}
        for at in reversed(range(len(sentence))):
            yield {"range": {"start": places[at], "end": places[at + 1]}, "text": ""}


def latency(command: Sequence[str], text: str, count: int) -> Latency:
    server = Server(command, text)
    times = [server.press(change) for change in islice(keystrokes(text), count)]
    server.close()
    return Latency(statistics.median(times), statistics.quantiles(times, n=100)[98], count, server.diagnostics)


def memory(command: Sequence[str], text: str, edits: int) -> Memory:
    server, changes, resident = Server(command, text), keystrokes(text), []
    for count in (edits // 10, edits - edits // 10):
        for change in islice(changes, count):
            server.press(change)
        resident.append(server.megabytes("VmRSS"))
    peak = server.megabytes("VmHWM")
    server.close()
    return Memory(resident[0], resident[1], peak, edits)


def read_notes(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return ["\n".join(json.loads(line)["text"].splitlines()) for line in data.splitlines()]


def note_of(notes: Sequence[str]) -> str:
    """The first 10 KB of the notes that give the most doses."""
    return "\n\n".join(sorted(notes, key=lambda note: note.count(" mg"), reverse=True))[:10_000]


def transcript_of(notes: Sequence[str]) -> str:
    """One conversation, whose turns are the notes' lines without their headings."""
    lines = [line.strip() for note in notes for line in HEADING.sub("", note).split("\n") if line.strip()]
    turns, size = [], 0
    for speaker, line in zip(cycle(["User", "Assistant"]), cycle(lines), strict=False):
        turns.append(f"{speaker}: {line}\n")
        size += len(turns[-1])
        if size >= 10**6:
            break
    return "".join(turns)


def measure(medrule: str, corpora: Sequence[Path], keystrokes: int = 1000, edits: int = 100_000) -> Figures:
    notes = [note for path in corpora for note in read_notes(path)]
    note = note_of(notes)
    return Figures(
        latency([medrule], note, 5 * keystrokes),
        latency([medrule], transcript_of(notes), keystrokes),
        memory([medrule], note, edits),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("medrule")
    parser.add_argument("notes", type=Path, nargs="+")
    parser.add_argument("--keystrokes", type=int, default=1000, help="in the transcript; the note gets five times more")
    parser.add_argument("--edits", type=int, default=100_000)
    given = parser.parse_args()
    print(*measure(given.medrule, given.notes, given.keystrokes, given.edits).lines(), sep="\n")


if __name__ == "__main__":
    main()
