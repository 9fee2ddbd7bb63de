"""Whether a text could have come from a working model, whatever it says."""

from __future__ import annotations

import re
import unicodedata

LONGEST = 200_000

_SPECIAL_TOKEN = re.compile(
    r"<[|\uff5c][^\s<>]{1,40}>|<[^\s<>]{1,40}[|\uff5c]>|</?s>|<</?SYS>>|assistant(?:final|analysis|commentary)"
    r"|<(?:unk|pad|[be]os|mask|(?:start|end)_of_\w+|unused\d+|extra_id_\d+)>"
    r"|\[(?:/?INST|PAD\d*|UNK|CLS|SEP|gMASK|TOOL_CALLS|control_\d+)\]"
)
_DEBRIS = re.compile(
    # Byte-level BPE writes a space and a line break as these two letters. In Maltese they start words.
    r"[a-z.,:!?][ĠĊ]|Ġ[A-Z][a-z]|ĊĊ"
    r"|▁|<0x[0-9A-F]{2}>|\w ##[a-z]|\w@@ |</w>"
    # UTF-8 that was read as Latin-1, and what is no character at all.
    r"|Ã[\xa0-\xbf]|â€|[\ufffd\ud800-\udfff\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]"
)
_TURN = re.compile(
    r"^[#* ]*(?:user|human|assistant|system|instruction)\** ?(?::|$)|[.!?](?:assistant|user)$",
    re.IGNORECASE | re.MULTILINE,
)
_REPEATED_PIECE = re.compile(r"(.{1,16}?)\1{7,}", re.DOTALL)
_REPEATED_WORDS = re.compile(r"(.{1,300}?)\1{2,}", re.DOTALL)
_LAYOUT = set("-=_*#|:.~+0─━═ \t\r\n")
"""Rules, tables and round numbers repeat these for up to a line."""
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{5}|^[b-df-hj-np-tv-xz]{3,}$|[a-z][{};$\\]+[a-z]|q[b-tv-z]")
_ALPHABETS = {"LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "ARMENIAN", "GEORGIAN", "DEVANAGARI"}
"""Scripts that put spaces between words. The others take foreign words in without one."""


def unsoundness(text: str) -> str | None:
    """Say what shows that a text is garbled."""
    if len(text) > LONGEST:
        return f"the answer has {len(text):,} characters, far more than was asked for"
    if token := _SPECIAL_TOKEN.search(text):
        return f"the special token {token[0]} leaked into the answer"
    if debris := _DEBRIS.search(text):
        return f"the answer has tokenizer debris, such as {debris[0]!r}"
    if piece := _repeated_piece(text) or _repeated_words(text):
        return f"the answer repeats {piece[:80]!r}"
    if _is_salad(text):
        return "the answer is a jumble of tokens"
    return None


def invented_turn(text: str) -> str | None:
    """Return the mark with which a chat answer goes on as another speaker."""
    turn = _TURN.search(text.strip(), 1)
    return turn[0].strip() if turn else None


def _repeated_piece(text: str) -> str | None:
    for run in _REPEATED_PIECE.finditer(text):
        is_layout = set(run[1]) <= _LAYOUT
        if len(run[0]) >= (200 if is_layout else 12):
            return run[1]
    return None


def _repeated_words(text: str) -> str | None:
    """Find words that come again and again. Numbers are left out, since a loop may count."""
    words = re.findall(r"[^\W\d_]{2,}", text)
    letters = {word: chr(number) for number, word in enumerate(set(words))}
    for run in _REPEATED_WORDS.finditer("".join(letters[word] for word in words)):
        phrase = " ".join(words[run.start() : run.end(1)])
        times = len(run[0]) // len(run[1])
        if times * len(phrase) >= (30 if times >= 5 else 300):
            return phrase
    return None


def _is_salad(text: str) -> bool:
    """Say whether many words change their script in the middle, or cannot be spoken."""
    words = re.sub(r"```.*?```|https?://\S+", "", text, flags=re.DOTALL).split()
    mixed = sum(map(_mixes_scripts, words))
    unspeakable = sum(bool(_UNSPEAKABLE.search(word)) for word in words)
    return mixed >= 3 or unspeakable >= max(5, len(words) / 5)


def _mixes_scripts(word: str) -> bool:
    for letters in re.findall(r"[^\W\d_]{4,}", word):  # Shorter ones may be units or formulas.
        scripts = {unicodedata.name(letter, "?").split()[0] for letter in letters}
        if len(scripts & _ALPHABETS) > 1:
            return True
    return False
