#!/usr/bin/env python3
"""How many of the most prescribed drugs have an interaction fact: coverage.py MEDRULE meps_top_drugs_2022.tsv"""

import re
import subprocess
import sys
from pathlib import Path


def has_facts(medrule: str, row: str) -> bool:
    """A combination counts only if each of its ingredients does."""
    name = re.sub(r" (nasal|ophthalmic|topical)$", "", row.split("\t")[1].lower())
    for ingredient in re.split(r"/|-(?=[a-z])", name):
        shown = subprocess.run([medrule, "kg", "show", ingredient], capture_output=True, text=True, check=False)
        if shown.returncode != 0 or "has no interaction facts" in shown.stdout:
            print(f"lacks: {ingredient}")
            return False
    return True


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rows = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()[1:]
    covered = sum(has_facts(sys.argv[1], row) for row in rows)
    print(f"{covered} of {len(rows)} ({covered / len(rows):.1%})")


if __name__ == "__main__":
    main()
