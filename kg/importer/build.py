"""Every generated table of kg/data, as text."""

from pathlib import Path

from . import classes, english, enzymes, facts, lists, names, ranks, tsv

EXTRACTED = tsv.DATA / "facts" / "labels.tsv"


def tables(sources: Path, word_list: Path) -> dict[str, str]:
    words = english.read(word_list)
    known = names.Names(sources, words)
    imported = {
        "fda-enzymes": list(enzymes.facts(sources, known)),
        "ranks": [*ranks.qt(sources, known), *ranks.liver(sources, known)],
    }
    for fact in facts.read(EXTRACTED):
        for drug in fact.drugs():
            known.drugs.setdefault(drug, "openfda")
    imported |= {
        "classes": list(classes.facts(sources, known)),
        "onc": list(lists.onc(sources, known)),
        "va": list(lists.va(sources, known)),
    }
    table = known.build()
    others = {name for name in known.vocabulary.entries if name.isascii() and name.isalpha()}
    return {
        "english.txt": english.render(words),
        "names.tsv": tsv.render(names.HEADER, (name.row() for name in table.values())),
        "substances.txt": "".join(f"{name}\n" for name in sorted(others - table.keys() - known.english)),
        **{f"facts/{name}.tsv": facts.render(rows) for name, rows in imported.items()},
    }
