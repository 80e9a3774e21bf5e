"""Prints each fact read from a label beside its passage, and checks that the two belong together."""

import random
from pathlib import Path

from . import facts, labels, tsv
from .build import EXTRACTED
from .cite import source_key
from .facts import Fact
from .labels import Citation, Label
from .naming import Naming


def fault(fact: Fact, label: Label, passage: str, naming: Naming) -> str:
    if labels.digest(passage) != Citation.parse(fact.citation).digest:
        return "the passage has changed"
    own = label if naming.names_term(label.generic, fact.subject) else None
    return "" if naming.names_term(passage, fact.subject, own) else "the passage does not name its subject"


def run(sources: Path, sample: int | None, seed: int) -> int:
    by_key = {source_key(label): label for label in labels.load(sources)}
    copies = {row["id"] for row in tsv.read(tsv.DATA / "labels.tsv") if row["url"]}
    extracted = facts.read(EXTRACTED)
    chosen = [fact for fact in extracted if fact.source not in copies]
    elsewhere = len(extracted) - len(chosen)
    if sample:
        chosen = random.Random(seed).sample(chosen, sample)
    naming, failed = Naming(), 0
    for number, fact in enumerate(chosen, 1):
        stated = " ".join(filter(None, (fact.subject, fact.relation, fact.object, fact.grade, fact.effect, fact.limit)))
        if label := by_key.get(fact.source):
            cited = Citation.parse(fact.citation)
            passage = label.sections.get(cited.section, "")[cited.start : cited.end]
            print(f"{number}. {stated} [{label.generic.lower()}, {cited.section}]\n   {' '.join(passage.split())}")
            why = fault(fact, label, passage, naming)
        else:
            why = f"{fact.source} is not among the sources"
        if why:
            failed += 1
            print(f"   FAILED {stated}: {why}")
    print(f"{elsewhere} facts cite a label's copy elsewhere, and were not checked")
    print(f"{len(chosen) - failed} passed, {failed} failed")
    return 1 if failed else 0
