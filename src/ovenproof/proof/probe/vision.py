"""The proof that a model sees pictures."""

from __future__ import annotations

import base64
import re
import struct
import zlib

from ovenproof.proof.probe.conversation import Conversation
from ovenproof.proof.probe.inquiry import FaultError, RefusedError, UntriedError
from ovenproof.proof.probe.judging import require_sound
from ovenproof.proof.probe.meaning import mentions

COLOUR_QUESTION = "What color is the circle?"
COLOURS = {"red": b"\xe0\x00\x00", "blue": b"\x00\x30\xe0"}
"""Two, so that a guess does not pass."""
SIDE = 224
SWITCHED_OFF = re.compile(r"at most 0 image|not a multimodal model")


def picture(conversation: Conversation) -> str:
    answers = []
    for colour, pixel in COLOURS.items():
        url = f"data:image/png;base64,{base64.b64encode(circle(pixel)).decode()}"
        parts = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": COLOUR_QUESTION}]
        try:
            reply = conversation.chat(parts)
        except RefusedError as refusal:
            if SWITCHED_OFF.search(refusal.words) and not conversation.client.settings["kind"]:
                raise UntriedError("the server's flags switch pictures off") from None
            raise
        answers.append(require_sound(reply).strip())
        if not mentions(reply.text, colour):
            raise FaultError(f"the model does not see that the circle is {colour}", reply.text)
    return " | ".join(answers)


def circle(pixel: bytes) -> bytes:
    """Draw a circle on white, as a PNG file."""
    middle, radius = SIDE // 2, SIDE // 3
    rows = b""
    for y in range(SIDE):
        inside = [(x - middle) ** 2 + (y - middle) ** 2 < radius**2 for x in range(SIDE)]
        rows += b"\0" + b"".join(pixel if is_inside else b"\xff\xff\xff" for is_inside in inside)
    header = struct.pack(">IIBBBBB", SIDE, SIDE, 8, 2, 0, 0, 0)
    chunks = _chunk(b"IHDR", header) + _chunk(b"IDAT", zlib.compress(rows)) + _chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def _chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))
