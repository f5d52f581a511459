"""A forgotten passage is recognized however it is spelled, and nothing else is."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handover.privacy import ERASED, Forgotten, erase, marks_of
from handover.privacy.forget import without_halves
from handover.text import digest

WORDS = st.lists(st.text("abcdeghlmnorstéüñ", min_size=4, max_size=8), min_size=1, max_size=4)
GAPS = (
    "",
    " ",
    "_",
    "-",
    ".",
    "/",
    "\n",
    "\r\n",
    "\n> ",
    "\n- ",
    "\n2. ",
    "; ",
    "\\n",
    "` `",
    "** **",
    "\xa0",
)
FORMS = st.sampled_from(["NFC", "NFD"])


@settings(max_examples=400)
@given(WORDS, st.data(), FORMS, FORMS, st.sampled_from([" ", "_", "/", "(", "\n"]))
def test_every_spelling_goes_and_what_stands_around_it_stays(words, data, asked_form, form, edge):
    cases, gaps = st.sampled_from([str.lower, str.upper, str.title]), st.sampled_from(GAPS)
    first, *rest = (data.draw(cases)(word) for word in words)
    spelled = unicodedata.normalize(form, first + "".join(data.draw(gaps) + word for word in rest))
    marks = marks_of(unicodedata.normalize(asked_form, " ".join(words)))
    cleaned = erase(f"Pay{edge}{spelled}{edge}Zyx", marks)
    assert cleaned == f"Pay{edge}{ERASED}{edge}Zyx" == erase(cleaned, marks)


@given(WORDS)
def test_the_same_letters_inside_a_longer_word_stay(words):
    for text in (f"x{' '.join(words)}", f"{' '.join(words)}x"):
        assert erase(text, marks_of(" ".join(words))) == text


@pytest.mark.parametrize(
    ("passage", "text", "left"),
    [
        ("Acme Holdings", "new AcmeHoldingsClient(), getACMEHoldings", "new @Client(), get@"),
        ("AcmeHoldings", "Acme `Holdings` and `Acme` Holdings", "`@` and `@`"),
        ("Acme Holdings", "Ac`me Hold`ings, Ａｃｍｅ Ｈｏｌｄｉｎｇｓ™", "@, @™"),
        ("Acme Holdings", "Acme sold its holdings", "Acme sold its holdings"),
        ("Ines", "Ines's pipelines in es, C:\\new\\ines", "@'s pipelines in es, C:\\new\\@"),
        ("Nadia", "C:\\nadia", "C:\\@"),
        ("face", "commit 3face9 has a face", "commit 3face9 has a @"),
        ("hunter2!!", "It is hunter2!! or Hunter2", "It is @ or @"),
        ("forgotten", "forgotten [forgotten]", "@ @"),
        ("山田太郎", "担当は山田 太郎さん", "担当は@さん"),
        ("김하", unicodedata.normalize("NFD", "김하는 김한"), unicodedata.normalize("NFD", "@는 김한")),
        ("Straße 12", "STRASSE 12, Straße 123", "@, Straße 123"),
    ],
)
def test_examples(passage, text, left):
    assert erase(text, marks_of(passage)) == left.replace("@", ERASED)


def test_a_mark_of_an_earlier_release_goes_on_working():
    mark = Forgotten.restored({"first": "b", "length": 10, "hash": digest("blue heron", length=16), "at": 1})
    assert erase("A Blue\n heron, blue herons", [mark]) == f"A {ERASED}, blue herons"


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("We met Acme.", "We met [forgotten]."),
        ("- holdings, Ltd is next", "[forgotten] is next"),
        ("Ltd is next, after ACME holdings", "[forgotten] is next, after [forgotten]"),
        ("Acme came to the Holdings", "Acme came to the Holdings"),
        ("Ltds met BigAcme", "Ltds met BigAcme"),
    ],
)
def test_a_passage_that_ran_on_is_erased_only_at_a_lines_ends(line, left):
    assert without_halves(line, ["Acme\nHoldings. Ltd"]) == left


def test_half_of_a_passage_of_thousands_of_sentences_is_erased():
    sentences = [f"Requirement {number} holds." for number in range(5000)]
    assert without_halves(f"See: {' '.join(sentences[:2500])}", [" ".join(sentences)]) == "See: [forgotten]."
