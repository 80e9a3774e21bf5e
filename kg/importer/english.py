"""The English words that the linter must not take for drug names."""

from pathlib import Path


def read(path: Path) -> list[str]:
    return [word for word in path.read_text().split() if word.isascii() and word.isalpha()]


def render(word_list: list[str]) -> str:
    """Sorted lower-case words. One that is another plus "s" is left for the reader to infer."""
    words = {word.lower() for word in word_list}
    return "".join(f"{word}\n" for word in sorted(words) if not (word.endswith("s") and word[:-1] in words))
