"""Reads notes with medspaCy, given the graph's drug names: medspacy_peer.py FOLDER

Prints the seconds that reading took, without start-up or the loading of names.
"""

import csv
import sys
import time
from pathlib import Path

import medspacy  # type: ignore[import-not-found]
from loguru import logger  # type: ignore[import-not-found]
from medspacy.ner import TargetRule  # type: ignore[import-not-found]

NAMES = Path(__file__).resolve().parents[1] / "kg/data/names.tsv"


def main() -> None:
    # Its sentence splitter logs every token, which would be timed too.
    logger.remove()
    reader = medspacy.load()
    reader.add_pipe("medspacy_sectionizer")
    with NAMES.open(encoding="utf-8") as table:
        rules = [TargetRule(row["name"], "DRUG") for row in csv.DictReader(table, delimiter="\t")]
    reader.get_pipe("medspacy_target_matcher").add(rules)
    notes = [path.read_text(encoding="utf-8") for path in Path(sys.argv[1]).iterdir()]
    start = time.perf_counter()
    mentions = sum(len(document.ents) for document in reader.pipe(notes))
    if not mentions:
        sys.exit("medspaCy found no drug")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
