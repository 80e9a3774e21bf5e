"""Every generated table of kg/data, as text."""

from pathlib import Path

from . import classes, english, enzymes, facts, lists, names, ranks, tsv

EXTRACTED = tsv.DATA / "facts" / "labels.tsv"


def tables(sources: Path, word_list: Path) -> dict[str, str]:
    words = english.read(word_list)
    known = names.Names(sources, words)
    extracted = facts.read(EXTRACTED)
    labelled = {row["drug"] for row in tsv.read(tsv.DATA / "labels.tsv")}
    silent_on_qt = labelled - {fact.subject for fact in extracted if (fact.relation, fact.object) == ("has_risk", "qt")}
    imported = {
        "fda-enzymes": list(enzymes.facts(sources, known)),
        "ranks": [*ranks.qt(sources, known, silent_on_qt), *ranks.liver(sources, known)],
    }
    for fact in extracted:
        for drug in fact.drugs():
            known.drugs.setdefault(drug, "openfda")
    imported |= {
        "classes": [*classes.facts(sources, known), *classes.transdermal(sources, known)],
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
