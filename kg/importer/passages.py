"""Finds the sentences of a label that may state a fact, for a reader to judge."""

import re
from collections import Counter

from . import tsv
from .labels import Label, Sentence

CUES = {row["topic"]: re.compile(row["pattern"], re.IGNORECASE) for row in tsv.read(tsv.TABLES / "passage-cues.tsv")}
CROSS_REFERENCE = re.compile(r"[\[(]\s*[Ss]ee [^\])]*[\])][ ,\d.()and]*\]?|\(\s*\d+(\.\d+)?(\s*,\s*\d+(\.\d+)?)*\s*\)")
OFF_TOPIC = re.compile(
    r"\b(rats?|mice|rabbits|pups?|fetal|pregnan\w+|nursing|pediatric|carcinogen\w+|mutagen\w+|human milk|geriatric)\b",
    re.IGNORECASE,
)
# A warning opens with its point; the rest of it repeats the topic.
SENTENCES_PER_RISK = 2
LONGEST_WARNING = 700


def wanted(sentence: Sentence, shown: Counter[str]) -> bool:
    if sentence.section == "drug_interactions":
        return not OFF_TOPIC.search(sentence.text) or bool(CUES["interaction"].search(sentence.text))
    topics = [topic for topic, cue in CUES.items() if cue.search(sentence.text)]
    if sentence.section == "contraindications":
        return bool(topics) or bool(re.search(r"taking|receiving|use with|therapy|administration", sentence.text))
    if "interaction" in topics:
        return True
    if sentence.section == "dosage_and_administration":
        return "narrow" in topics or "washout" in topics
    fresh = [topic for topic in topics if shown[topic] < SENTENCES_PER_RISK]
    shown.update(fresh)
    return bool(fresh)


def render(number: int, label: Label) -> str:
    lines = [f"## {number} {label.generic} [{label.brand}] {label.route}"]
    shown: Counter[str] = Counter()
    seen, section, in_interactions = set(), "", False
    for index, sentence in enumerate(label.sentences):
        text = " ".join(CROSS_REFERENCE.sub("", sentence.text).split())
        if sentence.section == "text" and text.isupper():
            # The 2014 labels are one text, with their headings inline.
            in_interactions = "INTERACTION" in text
        if len(text) < 8 or text in seen or not (in_interactions or wanted(sentence, shown)):
            continue
        seen.add(text)
        if sentence.section != section:
            section = sentence.section
            lines.append(f"[{section}]")
        whole = section in ("drug_interactions", "contraindications", "text")
        lines.append(f"{index} {text if whole else text[:LONGEST_WARNING]}")
    return "\n".join(lines) + "\n"
