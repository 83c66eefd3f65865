"""Ranks sentences with sumy. Reads a JSON list of sources, each a list of sentences, from standard input."""

import json
import re
import sys
import time
import warnings

from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.utils import get_stop_words

warnings.simplefilter("ignore")


class Words:
    """Stands in for NLTK's tokenizer, which needs a download and is slower."""

    def to_words(self, sentence):
        return re.findall(r"[^\W\d_][\w'-]*", sentence)


def rank(summarizer, sentences):
    order = []

    def keep_all(rated):
        order.extend(sentence.order for sentence in rated)
        return rated

    document = ObjectDocumentModel([Paragraph([Sentence(text, Words()) for text in sentences])])
    summarizer(document, keep_all)
    return order


sources = json.load(sys.stdin)
results = {}
for name, kind in (("LexRank", LexRankSummarizer), ("LSA", LsaSummarizer)):
    summarizer = kind(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    rank(summarizer, sources[0])
    started = time.process_time()
    rankings = [rank(summarizer, sentences) for sentences in sources]
    results[name] = {"rankings": rankings, "seconds": time.process_time() - started}
json.dump(results, sys.stdout)
