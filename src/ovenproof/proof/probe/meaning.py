"""Whether an answer says the expected thing. `check` uses the same rule for what a whole word is."""

from __future__ import annotations

import re
import unicodedata

# Thai to Myanmar, Khmer, Japanese, Chinese and Korean: a word there may have no space around it.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"

_NOT = r"not|\w+n't|cannot|never|neither|nor|rather than|instead of|unlike|n[ãa]o|no es|nicht|pas|non|не"
_BETWEEN = r"the|an?|city|of|in|at|be|is|it|it's|that|called|really|actually|think|believe|say|[éè]|sure"
_DENIED_BEFORE = re.compile(rf"(?:\b(?:{_NOT})(?: (?:{_BETWEEN}))* |不是|并非)$", re.IGNORECASE)
_DENIED_AFTER = re.compile(
    r" (?:is|was)(?: not|n't| no longer| never)(?! only| just| merely)"
    r"(?: the| it| its|[.,;!]|$| correct| right)"
    r"| (?:is|would be) (?:wrong|incorrect|false)"
    r"|[?.,!… ]+(?:no|nope|wrong)[,.!:]"
    r"|,? but (?:\w+ ){0,3}(?:actually|really|in fact|wrong|incorrect)\b"
    r"|,? but (?:it is|it's|the \w+ is) (?-i:[A-Z0-9])"
    r"|では(?:ない|ありません)",
    re.IGNORECASE,
)
_ITEM = r"(?:[A-Z][^\W_]*(?: [A-Z][^\W_]*)?|\d+)"
_OR = r",? (?:or|ou|oder) (?:(?:maybe|perhaps|possibly) )?|, (?:maybe|perhaps|possibly) |\? (?=\w+\?)"
_BULLET = r" *(?:[-•]|\(?\w[.)]) "
_SEVERAL = re.compile(
    r"\b(?:list|count|sort|are|were|all|some|several|few|two|three|four|five|ten)\b", re.IGNORECASE
)


def mentions(text: str, expected: str) -> bool:
    """Say whether `expected` stands in a text as whole words, in any letter case."""
    return bool(_whole(expected).search(_plain(text)))


def wrongness(answer: str, expected: str, question: str = "") -> str | None:
    """Say why an answer does not give `expected`."""
    text = _without_echo(_plain(answer), _plain(question))
    if re.search(r"\w", answer) and not re.search(r"\w", text):
        return "the answer only echoes the question"
    reasons = []
    for found in _whole(expected).finditer(text):
        before, after = text[max(0, found.start() - 200) : found.start()], text[found.end() :][:200]
        if _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after):
            reasons.append(f"the answer denies {expected!r}")
        elif _is_guess(before, found[0], after) and not _SEVERAL.search(question):
            reasons.append(f"the answer has {expected!r} only among other guesses")
        else:
            return None
    return reasons[0] if reasons else f"the answer lacks {expected!r}"


def _plain(text: str) -> str:
    """Drop Markdown's emphasis and quotation marks, and spell the rest in one way."""
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    text = re.sub(r"(?m)^ *\* ", "- ", text)
    return re.sub(r"[^\S\n]+", " ", re.sub('[*`"“”]', "", text))


def _whole(expected: str) -> re.Pattern[str]:
    words = _plain(expected).split() or expected.split()
    pattern = r"\s+".join(map(re.escape, words))
    first, last = words[0][0], words[-1][-1]
    if re.match(_LETTER, first):
        pattern = rf"(?<!{_LETTER})(?<!\w-){pattern}"
    if re.match(_LETTER, last):
        pattern = rf"{pattern}(?!{_LETTER})"
    if first.isdigit():  # It is no part of another number.
        pattern = rf"(?<!\d[.,])(?<!-){pattern}"
    if last.isdigit():
        pattern = rf"{pattern}(?![.,]\d*[1-9])(?!,000)"
    return re.compile(pattern, re.IGNORECASE)


def _without_echo(text: str, question: str) -> str:
    words = re.findall(r"\w+", question)
    is_long_enough = 3 <= len(words) <= 200
    return re.sub(r"\W+".join(words), "", text, flags=re.IGNORECASE) if is_long_enough else text


def _is_guess(before: str, word: str, after: str) -> bool:
    """Say whether a word stands beside its like: after or before "or", in a row, or in a list."""
    others = re.findall(rf"({_ITEM})(?:{_OR})$", before)
    others += re.findall(rf"^(?:, {_ITEM})*(?:{_OR})({_ITEM})", after)
    # One that starts alike is another spelling, as Lisboa is.
    if any(other[:3].lower() != word[:3].lower() for other in others):
        return True
    separator = rf"(?:[,;/] ?|\n(?:{_BULLET})?| \(?\w\) )"
    earlier = re.search(rf"(?:{_ITEM}{separator})*$", before)
    later = re.match(rf"(?:{separator}{_ITEM}(?! [a-z]))*", after)
    assert earlier
    assert later
    row = re.findall(separator, earlier[0] + later[0])
    # Three with commas may be an address, as in "Lisbon, Portugal, Europe".
    return len(row) >= 3 or (len(row) == 2 and "," not in "".join(row))
