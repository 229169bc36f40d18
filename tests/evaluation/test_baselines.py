import numpy as np

from wantads.evaluation import baselines
from wantads.text.tokenizer import TOKENIZER


def test_the_bm25_baseline_equals_its_formula(matcher):
    inventory, query = matcher.page_matcher.inventory, "free coffee, free tea and a folding tent"
    ads = [TOKENIZER.terms(ad.text) for ad in inventory.base.ads]
    lengths, scores = np.array(list(map(len, ads))), np.zeros(len(ads))
    for term in TOKENIZER.terms(query):
        counts = np.array([ad.count(term) for ad in ads])
        idf = np.log(1 + (len(ads) - (counts > 0).sum() + 0.5) / ((counts > 0).sum() + 0.5))
        scores += idf * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    assert baselines.bm25([query], inventory, 4)[0].tolist() == np.argsort(-scores)[:4].tolist()
