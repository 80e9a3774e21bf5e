"""US drug labels, cut into numbered sentences that a fact can cite."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import tsv
from .products import UNSTATED, route_of

SECTIONS = (
    "boxed_warning",
    "contraindications",
    "drug_interactions",
    "warnings_and_cautions",
    "warnings",
    "dosage_and_administration",
    "text",
)
SENTENCE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)(?<!\bSt)(?<!\bvs)[.\]]\s+(?=[A-Z0-9•(])|\n+|\s(?=•|Clinical Impact|Intervention:|Examples:)"
)


@dataclass(frozen=True)
class Sentence:
    section: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Label:
    date: str
    set_id: str
    generic: str
    brand: str
    route: str
    prescription: bool
    sections: dict[str, str]

    @property
    def is_full(self) -> bool:
        return self.prescription and route_of(self.route) in ("", "lung", UNSTATED)

    @cached_property
    def sentences(self) -> list[Sentence]:
        found = []
        for section in SECTIONS:
            text, start = self.sections.get(section, ""), 0
            for end in [match.end() for match in SENTENCE_END.finditer(text)] + [len(text)]:
                if body := text[start:end].strip():
                    first = text.index(body, start)
                    found.append(Sentence(section, first, first + len(body), body))
                start = end
        return found


@dataclass(frozen=True)
class Citation:
    """Where in its label a passage is, and a hash of it. The passage itself is never stored."""

    section: str
    start: int
    end: int
    digest: str

    @staticmethod
    def of(label: Label, section: str, start: int, end: int) -> "Citation":
        return Citation(section, start, end, digest(label.sections[section][start:end]))

    @staticmethod
    def parse(text: str) -> "Citation":
        section, span, passage_digest = text.split(" ")
        start, end = span.split("-")
        return Citation(section, int(start), int(end), passage_digest)

    def __str__(self) -> str:
        return f"{self.section} {self.start}-{self.end} {self.digest}"


def digest(passage: str) -> str:
    return hashlib.sha256(passage.encode()).hexdigest()[:8]


def load(sources: Path) -> list[Label]:
    def records(name: str) -> list[str]:
        return tsv.read_text(sources / name).rstrip("\n").split("\n")

    labels = []
    for record in map(json.loads, records("openfda_labels.jsonl.gz")):
        generic, brand, route = ("; ".join(record[key]) for key in ("generic_name", "brand_name", "route"))
        prescription = "HUMAN OTC DRUG" not in record["product_type"]
        labels.append(Label("2026-07", record["set_id"], generic, brand, route, prescription, record["sections"]))
    for record in map(json.loads, records("dailymed_cardiovascular_2014.jsonl.gz")):
        generic, brand = record["generic_name"], record["brand_name"]
        labels.append(Label("2014-05", record["set_id"], generic, brand, "", True, {"text": record["text"]}))
    return labels
