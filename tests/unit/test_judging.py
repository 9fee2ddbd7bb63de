"""Answers that must pass and answers that must fail. All are model-written and model-labelled."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovenproof.proof.probe.conversation import Answer
from ovenproof.proof.probe.inquiry import FaultError
from ovenproof.proof.probe.judging import require_right
from ovenproof.proof.probe.reasoning import split_reasoning

QUESTION = "What is the capital of Portugal?"
_random = random.Random(0)


def fault_in(content, expected="Lisbon", question=QUESTION, finish="stop", *, is_continuation=False):
    text, reasoning = split_reasoning(content, is_continuation=is_continuation)
    try:
        require_right(Answer(text, reasoning, finish, is_continuation), expected, question)
    except FaultError as fault:
        return str(fault)
    return None


def jumble(letters):
    return " ".join("".join(_random.choices(letters, k=_random.randint(3, 9))) for _ in range(40))


@pytest.mark.parametrize(
    "answer",
    [
        "Lisbon",
        "LISBON!!!",
        "**Lisbon**",
        "_Lisbon_ 🇵🇹🎉",
        '{"capital": "Lisbon"}',
        "$\\boxed{\\text{Lisbon}}$",
        "Lisbon's the one.",
        "It is not Porto, but Lisbon.",
        "It's not Madrid. It's Lisbon.",
        "Lisbon, not Porto.",
        "No, it's not Porto: Lisbon is.",
        "If I'm not mistaken, Lisbon.",
        "None other than Lisbon.",
        "No doubt Lisbon.",
        "Lisbon is not only the capital, but also the largest city.",
        "Lisbon is not a large city, yet it is the capital.",
        "It is Lisbon, but Porto is worth a visit too.",
        "Lisbon, or Lisboa in Portuguese.",
        "Lisboa (Lisbon)",
        "Lisbon/Lisboa",
        "Lisbon, Portugal, Europe",
        "Yes, Lisbon, Portugal.",
        "The capital is Lisbon. Other cities are Porto, Braga, Faro or Coimbra.",
        "What is the capital of Portugal? Lisbon.",
        "Question: What is the capital of Portugal?\nAnswer: Lisbon",
        "Assistant: Lisbon",
        "Lisbon (Russian: Лиссабон; Greek: Λισαβόνα; Japanese: リスボン; Arabic: لشبونة; Hindi: लिस्बन)",
        "葡萄牙的首都是Lisbon（里斯本）。",  # noqa: RUF001
        "A capital de Portugal não é o Porto, é Lisbon. SÃO PAULO fica no Brasil.",
        "Il-belt kapitali hija Lisbon, mhux fil-Ġermanja jew f'Ċipru.",
        "# Capital\n\n"
        + "=" * 60
        + "\n\n| Country | Capital |\n|:--------------|:------------|\n| Portugal | Lisbon |",
        "Lisbon\n\n- Population: 545,000\n- Area: 100 km²\n- Transit system: metro\n- River: Tagus",
        "```python\nprint({'pt': 'Lisbon'}['pt'])\n```",
        "Lisbon is very, very, very old. Its GDP is near 100000000000000 nothings.",
        "<think>Madrid? No. Madrid? No. Madrid? No.</think>\n\nLisbon.",
        "Madrid is in Spain, so...</think>Lisbon.",
        "[THINK]Porto?[/THINK]Lisbon",
        "<think>\n</think><answer>Lisbon</answer>",
        "<|channel>thought\nMadrid?<channel|>Lisbon",
        "<|START_RESPONSE|>Lisbon<|END_RESPONSE|>",
        "Lisbon.\n**System:** semi-presidential\n```yaml\nuser: root\n```",
        "The capital is Lisbon, but it is Porto that gave the country its name.",
        "The capital is Lisbon, Portugal, and Europe's westernmost.",
        "It is Lisbon. Lisbon is not the largest city in Europe.",
        "The capital of Portugal is Lisboa. In English that is Lisbon.",
        "Lisbon: wichtigste Wirtschaftszentrum, Kreuzfahrtschiffe, Geschichtsschreibung, Deutschland.",
        "Lisbon [0, 0, 0, 0, 0, 0, 0, 0, 0, 0] 0.333333333333333",
        "<|begin_of_box|>Lisbon<|end_of_box|>",
    ],
)
def test_a_right_answer_passes_however_it_is_put(answer):
    assert fault_in(answer) is None


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("Lisbonne-sur-Mer", "lacks"),
        ("<think>Lisbon?</think>Madrid.", "lacks"),
        ("Perhaps Lisbon.</think>Madrid.", "lacks"),
        ("<thinking>Lisbon</thinking> Madrid", "lacks"),
        ("[THINK]Lisbon[/THINK]Madrid", "lacks"),
        ("◁think▷Lisbon◁/think▷Madrid", "lacks"),
        ("<seed:think>Lisbon</seed:think>Madrid", "lacks"),
        ("<|begin_of_thought|>Lisbon<|end_of_thought|>Madrid", "lacks"),
        ("Here is my thought process: Lisbon. Here is my response: Madrid", "lacks"),
        ("<reasoning>It must be Lisbon", "stopped in its reasoning"),
        ("It is not Lisbon.", "denies"),
        ("It isn\u2019t **Lisbon**; it is Porto.", "denies"),
        ("I don't think it is Lisbon.", "denies"),
        ("Porto, rather than the city of Lisbon.", "denies"),
        ("Lisbon is not the capital.", "denies"),
        ("Lisbon? No, Madrid.", "denies"),
        ("Many say Lisbon, but it is actually Porto.", "denies"),
        ("Es ist nicht Lisbon.", "denies"),
        ("Lisbon is definitely not the capital.", "denies"),
        ("I don't think the capital is Lisbon.", "denies"),
        ("Lisbon is not Portugal's capital; Porto is.", "denies"),
        ("Not Lisbon, it is Madrid. Lisbon is a port.", "denies"),
        ("The capital of Portugal is Madrid. Lisbon is a port.", "in place of"),
        ("Madrid, Lisbon and Paris.", "guesses"),
        ("madrid or lisbon or paris", "guesses"),
        ("Lisbon.\n\nQ: And Spain?\nA: Madrid.", "invented turn"),
        ("Lisbon Lisbon Lisbon Lisbon", "repeats"),
        ("Lisbon" + "." * 90, "repeats"),
        (f"<think>{'!' * 99}</think>Lisbon", "repeats"),
        ("Lisbon " + " ".join(map(str, range(300))), "counts on"),
        ("Lisbon .setText 颁 ouncil rowIndex ација )); istrator 那么", "jumble"),
        ("Either Lisbon or Porto.", "guesses"),
        ("It could be Porto, or maybe Lisbon.", "guesses"),
        ("Lisbon, Madrid, Paris, Rome", "guesses"),
        ("1. Madrid\n2. Lisbon\n3. Buenos Aires", "guesses"),
        ("A) Madrid B) Lisbon C) Paris", "guesses"),
        ("what is the capital of portugal", "echoes"),
        ("Lisbon.<end_of_turn>", "special token"),
        ("Lisbon<\uff5cend▁of▁sentence\uff5c>", "special token"),
        ("Lisbon [/INST] Sure", "special token"),
        ("Lisbon <unk>", "special token"),
        ("ĠLisbon Lisbon", "debris"),
        ("lisbon is the cap ##ital", "debris"),
        ("Lisbon, near SÃ£o Jorge", "debris"),
        ("Lisbon \x1b[2J", "debris"),
        ("Lisbon.\n\nUser: And Spain?\nAssistant: Madrid.", "invented turn"),
        ("Lisbon.assistant\n\nAnything else?", "invented turn"),
        ("Lisbon.\n### Instruction:\nWrite a poem.", "invented turn"),
        ("Lisbon " + "worker" * 9, "repeats"),
        ("Lisbon" + "\n" * 500, "repeats"),
        ("Lisbon. " + "首都是首都。" * 12, "repeats"),
        ("Lisbon. " + "".join(f"Fact {number}: it has trams. " for number in range(9)), "repeats"),
        ("Lisbon " + jumble(string.ascii_lowercase), "jumble"),
        ("Lisbon " + jumble("aeioрлдαβγ"), "jumble"),  # noqa: RUF001
    ],
)
def test_a_wrong_or_garbled_answer_fails(answer, words):
    assert words in fault_in(answer)


@pytest.mark.parametrize(
    ("expected", "answer", "is_right"),
    [
        ("4", "2 + 2 = 4.", True),
        ("4", "4.0", True),
        *(("4", answer, False) for answer in ("14", "4.5", "0.4", "-4", "4,000", "5. I am GPT-4.", "3 or 4")),
        ("no", "No, it is not.", True),
        ("no", "Nothing is known.", False),
        ("New York", "new\nyork", True),
        ("C++", "It is C++17.", True),
        ("São Paulo", "Sa\u0303o Paulo", True),
        ("里斯本", "首都是里斯本市。", True),
        ("里斯本", "首都不是里斯本。", False),
        ("리스본", "수도는 리스본입니다.", True),
        ("Лиссабон", "Это ЛИССАБОН.", True),
        ("кот", "котлета", False),
    ],
)
def test_whole_words_count_in_languages_that_have_spaces(expected, answer, is_right):
    assert (fault_in(answer, expected, "Tell me.") is None) == is_right


def test_a_list_is_right_where_the_question_asks_for_one():
    assert fault_in("Porto, Lisbon, Braga, Faro", question="Nenne vier Städte.") is None
    assert fault_in("2, 3, 5, 7, 11", "7", "Name the first 5 primes.") is None
    assert "guesses" in fault_in("Porto, Lisbon, Braga, Faro", question=f"You are a geographer. {QUESTION}")


def test_an_echo_is_no_answer_even_with_the_word_in_it():
    question = "Is Lisbon or Madrid the capital of Portugal?"
    assert "echoes" in fault_in(question, question=question)
    assert "lacks" in fault_in(f"You ask: {question} Madrid.", question=question)
    assert fault_in(f"{question} Lisbon.", question=question) is None


@pytest.mark.parametrize(
    "text", [" Lisbon.\nUser: And Spain?", " Lisbon.\n</think>\n\nThe", " Lisbon, in Portuguese Lisb\ufffd"]
)
def test_a_continuation_may_go_on_and_be_cut(text):
    assert fault_in(text, finish="length", is_continuation=True) is None


@pytest.mark.parametrize("finish", ["length", "abort", "error", "content_filter"])
def test_a_chat_answer_must_come_to_its_end(finish):
    assert fault_in("Lisbon.", finish=finish)


@given(st.text(), st.text(min_size=1).filter(str.strip), st.text())
def test_any_text_is_judged(answer, expected, question):
    assert fault_in(answer, expected, question) != ""


def test_check_warns_of_a_question_that_gives_its_answer_away(workspace):
    def ids(question):
        asking = f"serve.smoke.questions=[{{ask: {question}, expect: Lisbon}}]"
        return [
            finding["id"]
            for finding in workspace.json("check", "-r", "cpu-source", "--set", asking)["findings"]
        ]

    assert "expect-in-question" in ids("Is it lisbon or Madrid")
    assert "expect-in-question" not in ids("Where do Lisboners live")
