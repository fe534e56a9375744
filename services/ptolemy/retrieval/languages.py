"""The function words of questions that are not in English.

A small project cannot show them to be common, so a note that shares only `es la de` would pass for an answer.
"""

import re

from ptolemy.retrieval.terms import STOP_WORDS, plain

_SPACED = [
    frozenset(words.split())
    for words in (
        """a al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el en es esta estan este fue hay
        la las lo los mi nuestra nuestro para por que quien quienes se son su sus un una y""",
        """a ao as com como da das de do dos e em esta foi na nas no nos nossa nosso o onde os para por qual quais
        quando quanto quantos que quem sao se um uma""",
        """a au aux avec ce combien comment d dans de des du en est et il l la le les nos notre nous on ou par pour
        pourquoi qu quand que quel quelle quelles quels qui quoi sont sur un une""",
        """a al che chi come con cosa da dei del della di dove e gli ha i il in l la le lo nostra nostro per perche qual
        quale quando quanti quanto si sono su un una""",
        """am auf bei das dem den der des die ein eine einen fur haben hat im in ist mit sind und unser unsere von wann
        warum was welche welchem welchen welcher wer werden wie wir wird wo zu""",
    )
]
_CHINESE = re.compile(
    "[我你他][们們]?|[为為]?什[么麼]|怎[么麼][样樣]?|如何|多[少久]|哪[里裡个個些儿]?|是否|可以|[请請][问問]|(?<!目)的|[是谁誰吗嗎呢]"
)
_KANA = re.compile("[\u3040-\u30ff]")
_WORD = re.compile(r"(?<![\w./:@-])[A-Za-z]+(?![\w/:@-]|\.\w)")


def without_function_words(question: str) -> str:
    """Spanish, Portuguese, French, Italian, German and Chinese are known. An English question comes back whole."""
    text = plain(question)
    if not text.isascii() and not _KANA.search(text):
        text = _CHINESE.sub(" ", text)
    # Past the first word, a capital makes a name: Los Angeles.
    words = {word if at else word.lower() for at, word in enumerate(_WORD.findall(text))}
    language = max(_SPACED, key=lambda known: len((words & known) - STOP_WORDS))
    if len((words & language) - STOP_WORDS) > max(1, 2 * len((words & STOP_WORDS) - language)):
        text = _WORD.sub(lambda word: " " if word[0].lower() in language & words else word[0], text)
    return text
