"""python3 -m kg.importer SOURCES COMMAND, from the repository's root."""

import argparse
import sys
from pathlib import Path

from . import audit, build, cite, english, facts, labels, passages, tsv
from .names import Names
from .naming import Naming


def write_tables(sources: Path, word_list: Path, check: bool) -> int:
    tables = build.tables(sources, word_list)
    stale = [name for name, text in tables.items() if tsv.read_text(tsv.DATA / name) != text]
    for name in stale:
        print(f"kg/data/{name} {'is stale' if check else 'rewritten'}")
        if not check:
            (tsv.DATA / name).write_text(tables[name], encoding="utf-8")
    return 1 if check and stale else 0


def add_facts(sources: Path, word_list: Path, notes: Path) -> int:
    names = Names(sources, english.read(word_list))
    members = {(fact.subject, fact.object) for fact in facts.read(tsv.DATA / "facts" / "classes.tsv")}
    citer, known = cite.Citer(names, Naming(), members), labels.load(sources)
    found, cited = facts.read(build.EXTRACTED), tsv.read(tsv.DATA / "labels.tsv")
    rows = [tuple(row.values()) for row in cited]
    for block in tsv.read_text(notes).split("## ")[1:]:
        heading, *lines = block.strip().split("\n")
        label = known[int(heading.split()[0])]
        found += [fact for line in lines if line.strip() for fact in citer.facts(label, line)]
        rows.append(cite.label_row(label, names))
    build.EXTRACTED.write_text(facts.render(found), encoding="utf-8")
    (tsv.DATA / "labels.tsv").write_text(tsv.render(list(cited[0]), rows), encoding="utf-8")
    print(*citer.refused, f"{len(citer.refused)} refused", sep="\n")
    return 1 if citer.refused else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m kg.importer")
    parser.add_argument("sources", type=Path, help="the folder of source files that docs/graph.md lists")
    parser.add_argument("--word-list", type=Path, default=Path("/usr/share/dict/american-english-large"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("build", help="write the generated tables").add_argument("--check", action="store_true")
    commands.add_parser("passages", help="print the label sentences worth reading").add_argument("drug")
    commands.add_parser("cite", help="add the facts that a reader noted").add_argument("notes", type=Path)
    auditing = commands.add_parser("audit", help="print each fact from a label beside its passage")
    auditing.add_argument("--sample", type=int)
    auditing.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        if options.command == "build":
            return write_tables(options.sources, options.word_list, options.check)
        if options.command == "cite":
            return add_facts(options.sources, options.word_list, options.notes)
        if options.command == "audit":
            return audit.run(options.sources, options.sample, options.seed)
        for number, label in enumerate(labels.load(options.sources)):
            if options.drug.lower() in label.generic.lower():
                print(passages.render(number, label))
        return 0
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


sys.exit(main())
