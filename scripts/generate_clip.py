"""Writes the clip with which the probe tests speech models. It needs `pip install piper-tts`.

The voice is Piper's, trained on the LJ Speech recordings, which are in the public domain.
"""

import base64
import textwrap
import zlib
from pathlib import Path

import numpy
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

SPOKEN = "the weather is good today"
RATE = 8000
VOICES, VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
MODULE = Path(__file__).parents[1] / "src/ovenproof/proof/probe/clip.py"


def samples() -> bytes:
    """Return the speech as unsigned bytes at a telephone's rate, which keeps the probe small."""
    voice = PiperVoice.load(hf_hub_download(VOICES, VOICE), hf_hub_download(VOICES, f"{VOICE}.json"))
    (speech,) = voice.synthesize(f"{SPOKEN.capitalize()}.", SynthesisConfig(noise_scale=0, noise_w_scale=0))
    original = numpy.pad(speech.audio_float_array, speech.sample_rate // 3)  # Or the first word is lost.
    resampled = numpy.fft.irfft(numpy.fft.rfft(original), len(original) * RATE // speech.sample_rate)
    return (128 + 120 * resampled / abs(resampled).max()).round().astype(numpy.uint8).tobytes()


lines = textwrap.wrap(base64.b64encode(zlib.compress(samples(), 9)).decode(), 108)
MODULE.write_text(
    '"""A clip of synthetic speech. scripts/generate_clip.py writes this file."""\n\n'
    f'SPOKEN = "{SPOKEN}"\nRATE = {RATE}\nSAMPLES = """\n' + "\n".join(lines) + '\n"""\n'
)
