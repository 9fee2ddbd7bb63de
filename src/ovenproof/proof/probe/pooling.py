"""The proofs of models that answer with numbers: embeddings, ranks and classes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ovenproof.proof.probe.client import Client
from ovenproof.proof.probe.inquiry import FaultError, Inquiry
from ovenproof.proof.probe.names import by_other_names

# Each text with its paraphrase. A pair shares few words, so that matching words is not enough.
PARAPHRASES = (
    ("A man is playing the guitar.", "Someone performs music on a stringed instrument."),
    ("The stock market fell sharply today.", "Share prices dropped a lot this afternoon."),
    ("How do I cook rice?", "What is the way to prepare boiled grains for dinner?"),
)
# Each query with its passage.
PASSAGES = {
    "What is the capital of Portugal?": "Lisbon is the capital and the largest city of Portugal.",
    "How do bees make honey?": "Bees collect nectar from flowers and turn it into honey in the hive.",
    "Why is the sky blue?": "The sky looks blue because air scatters blue light more than red light.",
}
SAME_DIRECTION = 0.99
SAME_PROBABILITY = 0.05
Vector = Sequence[float]


def embedding_checks(client: Client, notes: dict[str, Any]) -> Iterator[Inquiry]:
    yield Inquiry(
        "similarity", "three texts and their paraphrases", partial(_similarity, client), is_basic=True
    )
    yield Inquiry("batch", "one text alone, and among longer ones", partial(_batch, client))
    yield from by_other_names(client, _similarity)


def reranker_checks(client: Client, notes: dict[str, Any]) -> Iterator[Inquiry]:
    yield Inquiry(
        "rerank",
        "three queries, each with its passage among three",
        partial(_rerank, client),
        is_basic=True,
    )
    yield from by_other_names(client, _rerank)


def classifier_checks(client: Client, notes: dict[str, Any]) -> Iterator[Inquiry]:
    yield Inquiry("classify", "six texts, together and alone", partial(_classify, client), is_basic=True)
    yield from by_other_names(client, _classify)


def _similarity(client: Client) -> str:
    vectors = _embed(client, [text for pair in PARAPHRASES for text in pair])
    texts, paraphrases = vectors[0::2], vectors[1::2]
    margins = []
    for number, text in enumerate(texts):
        cosines = [_cosine(text, paraphrase) for paraphrase in paraphrases]
        own = cosines.pop(number)
        if own <= max(cosines):
            answer = f"cosine {own:.3f} for the paraphrase, and {max(cosines):.3f} for an unrelated text"
            raise FaultError(f"an unrelated text is as near to {PARAPHRASES[number][0]!r}", answer)
        margins.append(own - max(cosines))
    return f"{len(texts[0])} dimensions; each paraphrase is nearer by a cosine of {min(margins):.2f} or more"


def _batch(client: Client) -> str:
    """Look for padding that leaks into a text's vector."""
    text = PARAPHRASES[0][0]
    (alone,) = _embed(client, [text])
    _, together, _ = _embed(client, [" ".join(PASSAGES.values()), text, PARAPHRASES[1][1]])
    answer = f"cosine {_cosine(alone, together):.4f}"
    if _cosine(alone, together) < SAME_DIRECTION:
        raise FaultError("a text gets another vector in a batch than alone", answer)
    return answer


def _rerank(client: Client) -> str:
    best_scores = []
    for number, query in enumerate(PASSAGES):
        reply = client.post("/v1/rerank", {"query": query, "documents": list(PASSAGES.values())})
        # SGLang sends a bare list, with `score`.
        results = _in_order(reply["results"] if isinstance(reply, dict) else reply, len(PASSAGES))
        scores = _finite([result.get("relevance_score", result.get("score")) for result in results])
        answer = ", ".join(f"{score:.3f}" for score in scores)
        own = scores.pop(number)
        if own <= max(scores):
            raise FaultError(f"passage {number + 1} does not rank first for {query!r}", answer)
        best_scores.append(f"{own:.3f}")
    return f"each passage ranks first, with {', '.join(best_scores)}"


def _classify(client: Client) -> str:
    """Judge the probabilities as sound. The classes are the model's own, so no answer is known."""
    texts = [text for pair in PARAPHRASES for text in pair]
    together = _vectors(client, "/classify", "probs", texts)
    (alone,) = _vectors(client, "/classify", "probs", texts[:1])
    answer = ", ".join(f"{probability:.3g}" for probability in alone[:8])
    if all(vector == together[0] for vector in together):
        raise FaultError("every text gets the same probabilities", answer)
    if any(abs(one - other) > SAME_PROBABILITY for one, other in zip(alone, together[0])):
        raise FaultError("a text gets other probabilities in a batch than alone", answer)
    return answer


def _embed(client: Client, texts: list[str]) -> list[list[float]]:
    vectors = _vectors(client, "/v1/embeddings", "embedding", texts)
    if not all(map(any, vectors)):
        raise FaultError("a vector is all zeros")
    return vectors


def _vectors(client: Client, route: str, field: str, texts: list[str]) -> list[list[float]]:
    results = _in_order(client.post(route, {"input": texts})["data"], len(texts))
    vectors = [_finite(result[field]) for result in results]
    if len({len(vector) for vector in vectors}) != 1:
        raise FaultError("the vectors differ in length")
    return vectors


def _in_order(results: list[Any], count: int) -> list[Any]:
    by_index = {result.get("index", position): result for position, result in enumerate(results)}
    if sorted(by_index) != list(range(count)):
        raise FaultError(f"{count} texts got the results {sorted(by_index)}")
    return [by_index[index] for index in range(count)]


def _finite(values: list[Any]) -> list[float]:
    if not all(isinstance(value, (int, float)) and math.isfinite(value) for value in values):
        raise FaultError("the reply has values that are not finite numbers")
    return values


def _cosine(one: Vector, other: Vector) -> float:
    return sum(a * b for a, b in zip(one, other)) / (math.hypot(*one) * math.hypot(*other))
