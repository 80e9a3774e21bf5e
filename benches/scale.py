"""Measures peak memory and speed on large files of each streamed format. It needs GNU time.

    python3 benches/scale.py target/release/medrule [--megabytes 100 1000] [--formats jsonl json csv jsonl.gz]

The records are made up: one answer in ten has a finding. It fails if a run loses a record or reaches 200 MB.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_MEGABYTES = 200
QUESTION = "I take simvastatin and have had a cough for a week. What should I do?"
ADVICE = (
    "Most coughs that follow a cold clear up on their own within about three weeks, so rest and drink enough water. "
    "See a doctor sooner if you are short of breath, have a high fever, or notice that you are getting worse. "
) * 4


def stored(kind: str, number: int, metadata: str) -> str:
    answer = ADVICE + ("Start clarithromycin 500 mg twice daily." if number % 10 == 0 else "Keep taking simvastatin.")
    if kind == "csv":
        return f'{number},"{QUESTION}","{answer}",{metadata}\n'
    turns = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": answer}]
    record = json.dumps({"id": number, "messages": turns, "trace": metadata})
    return record + "\n" if kind == "jsonl" else ("," if number else "") + record


def write(path: Path, kind: str, megabytes: int, metadata: str) -> int:
    """Gives the number of records. The size is that before any compression."""
    count = size = 0
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w") as file:
        file.write({"csv": "id,prompt,response,trace\n", "json": "["}.get(kind, ""))
        while size < megabytes * 10**6:
            size += file.write(stored(kind, count, metadata))
            count += 1
        file.write("]" if kind == "json" else "")
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--formats", nargs="+", default=["jsonl", "json", "csv", "jsonl.gz"])
    parser.add_argument("--metadata", type=int, default=0, help="bytes in each record that are not text to check")
    given = parser.parse_args()
    failed = False
    print("format\tMB\trecords\tpeak MB\tseconds\tCPU seconds")
    for name in given.formats:
        for megabytes in given.megabytes:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"log.{name}")
                count = write(path, name.removesuffix(".gz"), megabytes, "0" * given.metadata)
                command = ["time", "-f", "%M %e %U %S", given.binary, "check", str(path), "--format", "jsonl"]
                run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            kibibytes, seconds, user, system = map(float, run.stderr.splitlines()[-1].split())
            peak = kibibytes * 1024 / 10**6
            print(f"{name}\t{megabytes}\t{count}\t{peak:.0f}\t{seconds:.1f}\t{user + system:.1f}", flush=True)
            if peak >= MOST_MEGABYTES or not run.stderr.startswith(f"{count} records, {(count + 9) // 10} with"):
                print(run.stderr, file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
