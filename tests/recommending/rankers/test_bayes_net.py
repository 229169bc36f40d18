import numpy as np

from wantads.recommending.rankers.bayes_net import fit_bayes_net


def test_the_bayesian_network_learns_which_scores_depend_on_each_other():
    scores = (np.random.default_rng(0).random((4000, 3)) < 0.5).astype(np.float32)
    clicked = scores[:, 0] != scores[:, 2]  # beyond naive Bayes
    network = fit_bayes_net(scores, clicked)
    assert network.parents[2] == 0
    assert ((network(scores) > 0) == clicked).all()
