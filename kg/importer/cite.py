"""Turns a reader's notes on label sentences into cited facts. docs/graph.md gives the notes' format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from .classes import LEFT_OUT
from .facts import PAIR_RELATIONS, Fact
from .ingredients import without_salt
from .labels import Citation, Label
from .names import Names
from .naming import Naming

OWN_LABEL, MEMBERS_LABEL, OTHER_LABEL, UNGRADED = "0.9", "0.85", "0.75", "0.7"
SYMMETRIC = {"contraindicated_with", "interacts_with", "no_interaction"}


def drug_of(label: Label, names: Names) -> str:
    """The label's one ingredient, or nothing for a combination."""
    generic = label.generic.split(";")[0]
    if re.search(r"\band\b|[,/]", generic, re.IGNORECASE):
        return ""
    words = generic.split()
    starts = (" ".join(words[first:last]) for first in range(len(words)) for last in range(len(words), first, -1))
    return next(filter(None, map(names.resolve, starts)), "")


def source_key(label: Label) -> str:
    return f"label:{label.set_id[:8]}-{label.date[2:4]}"


def turned_round(fact: Fact) -> Fact:
    effect = re.sub(r"\b[so](?=-)", lambda side: "o" if side[0] == "s" else "s", fact.effect)
    return replace(fact, subject=fact.object, object=fact.subject, effect=effect)


@dataclass
class Citer:
    names: Names
    naming: Naming
    members: set[tuple[str, str]]
    refused: list[str] = field(default_factory=list)

    def term(self, written: str, own: str) -> str:
        if written == "@":
            return own
        if ":" in written:
            return written
        base = without_salt(written)
        return self.names.resolve(written) or (base if base in self.names.vocabulary.owner else "")

    def confidence(self, fact: Fact, own: str) -> str:
        if fact.grade == "unrated" or (fact.relation in ("metabolized_by", "transported_by") and fact.grade == "minor"):
            return UNGRADED
        if own and own in (fact.subject, fact.object):
            return OWN_LABEL
        return MEMBERS_LABEL if (own, fact.subject) in self.members else OTHER_LABEL

    def facts(self, label: Label, line: str) -> Iterator[Fact]:
        cells = [cell.strip() for cell in line.split("|")] + [""] * 7
        numbers = [int(number) for number in cells[0].split("-")]
        own = drug_of(label, self.names)
        for subject, written in product(cells[1].split(","), cells[3].split(",")):
            fact = Fact(self.term(subject.strip(), own), cells[2], written.strip(), *cells[4:7])
            if fact.relation in PAIR_RELATIONS:
                fact = replace(fact, object=self.term(fact.object, own))
            if fact.relation in SYMMETRIC and fact.grade != "cap" and not is_agent(fact.subject):
                fact = turned_round(fact)
            citation = self.citation(label, numbers[0], numbers[-1], fact, own)
            if isinstance(citation, str):
                self.refused.append(f"{label.generic}: {subject.strip()} {cells[2]} {written.strip()}: {citation}")
            else:
                confidence = self.confidence(fact, own)
                yield replace(fact, confidence=confidence, source=source_key(label), citation=str(citation))

    def citation(self, label: Label, first: int, last: int, fact: Fact, own: str) -> Citation | str:
        """The cited passage, or why there is none."""
        if not is_agent(fact.subject) or (fact.relation in PAIR_RELATIONS and not fact.object):
            return "no such drug"
        if fact.subject == fact.object or (fact.relation == "member_of" and (fact.subject, fact.object) in LEFT_OUT):
            return "not wanted"
        section = label.sentences[first].section
        cited = [sentence for sentence in label.sentences[first : last + 1] if sentence.section == section]
        start, end = cited[0].start, cited[-1].end
        for term in dict.fromkeys([fact.subject, *fact.drugs()]):
            its_label = label if term == own or self.naming.names_term(label.generic, term) else None
            if self.naming.names_term(label.sections[section][start:end], term, its_label):
                continue
            # A label need not name its own drug in every sentence, so reach to the nearest one that does.
            naming = [
                sentence
                for sentence in label.sentences
                if its_label and sentence.section == section and self.naming.names_term(sentence.text, term, label)
            ]
            if not naming:
                return f"the passage does not name {term}"
            nearest = min(naming, key=lambda sentence: max(start - sentence.start, sentence.end - end))
            start, end = min(start, nearest.start), max(end, nearest.end)
        return Citation.of(label, section, start, end)


def is_agent(term: str) -> bool:
    return bool(term) and (":" not in term or (term.startswith("class:") and "&" not in term))


def label_row(label: Label, names: Names) -> tuple[str, ...]:
    drug = drug_of(label, names)
    title = f"{drug or without_salt(label.generic) or label.brand.lower()} label"
    # A label for a cream or for the shop shelf says little about interactions, so it does not count as the drug's own.
    return (source_key(label), title, label.date, "", label.set_id, drug if label.is_full else "")
