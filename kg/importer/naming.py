"""Whether a passage names a drug or a class."""

import re
from collections import defaultdict

from . import tsv
from .labels import Label
from .names import key

# Labels word a class more freely than notes do.
WORDINGS = {row["term"]: row["wording"] for row in tsv.read(tsv.TABLES / "label-wordings.tsv")}


class Naming:
    def __init__(self) -> None:
        self.names: dict[str, set[str]] = defaultdict(set)
        for row in tsv.read(tsv.DATA / "names.tsv"):
            for drug in (row["ingredients"] or row["name"]).split("+"):
                self.names[drug].add(key(row["name"]))
        for row in tsv.read(tsv.DATA / "classes.tsv"):
            words = [row["name"], *row["words"].split(";")]
            self.names[f"class:{row['id']}"] = {key(word) + ending for word in words for ending in ("", "s")}

    def names_term(self, passage: str, term: str, label: Label | None = None) -> bool:
        """`label` is the term's own label, which may call it by its brand."""
        folded = f" {key(passage)} "
        own = {key(label.brand), key(label.brand).split(" ")[0]} - {""} if label else set()
        if any(f" {name} " in folded for name in self.names[term] | own | {key(term)}):
            return True
        wording = WORDINGS.get(term.removeprefix("class:"))
        return bool(wording and re.search(wording, passage, re.IGNORECASE))
