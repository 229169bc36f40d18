"""The five filters and a logistic regression for each member, in ten folds, beside a plain loop."""

from benchmarks.common import data_folder, one_thread, race, show

one_thread()

import numpy as np
from sklearn.linear_model import LogisticRegression

from wantads.evaluation.clicks.click_measures import auc
from wantads.evaluation.clicks.fold_plan import plan_folds
from wantads.evaluation.clicks.fold_predictions import FoldFilters
from wantads.evaluation.clicks.member_learners import MemberCases
from wantads.evaluation.clicks.study_data import StudyOptions
from wantads.evaluation.clicks.study_sources import from_folder
from wantads.recommending.scorers.content_filtering import TfIdf


def ours(data, plan, tf_idf):
    logits = []
    for members in plan.folds:
        filters = FoldFilters(plan, plan.longest, members, tf_idf)
        scores = {name: filters.scores(name) for name in data.filters}
        cases = MemberCases.of(scores, filters.clicks, plan.visible, plan.hidden)
        logits.append(cases.logits("lr", data.filters))
    return np.vstack(logits)


def plain(data, plan, tf_idf):
    """Dense float32 NumPy, with all that the folds share worked out once."""
    clicks, visits, ads = (
        m.scipy.toarray() for m in (data.log.clicks, data.log.visits, tf_idf.ads)
    )
    visible = clicks.copy()
    visible[:, plan.hidden] = 0

    def unit(rows):
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)

    cbf, friends = unit(visible @ ads) @ unit(ads).T, (visits > 0).astype(np.float32)
    np.put_along_axis(friends, np.argsort(-visits, axis=1, kind="stable")[:, 80:], 0, axis=1)
    friends /= np.maximum(friends.sum(axis=1, keepdims=True), 1)
    spaces = [visible, *(np.where(visible > 0, 1, fill) for fill in (cbf, friends @ visible))]
    logits = []
    for members in plan.folds:
        seen, voters = clicks.copy(), np.setdiff1d(plan.eligible, members)
        seen[members] = visible[members]
        scores = [cbf[members], friends[members] @ seen]
        for space in spaces:
            distances = (space[voters] ** 2).sum(axis=1) - 2 * space[members] @ space[voters].T
            scores.append(seen[voters[np.argpartition(distances, 5, axis=1)[:, :5]]].mean(axis=1))
        for member, features in zip(members, np.stack(scores, axis=2), strict=True):
            train, clicked = features[plan.visible], visible[member, plan.visible]
            scaled = (features - train.mean(axis=0)) / (train.std(axis=0) + 1e-6)
            if clicked.any():
                model = LogisticRegression().fit(scaled[plan.visible], clicked)
                logits.append(model.decision_function(scaled[plan.hidden]))
            else:
                logits.append(np.zeros(len(plan.hidden)))
    return np.array(logits)


def main():
    data = from_folder(data_folder(__doc__) / "clicks/lastfm-640")
    plan = plan_folds(data, StudyOptions())
    arguments = data, plan, TfIdf.fit(data.log.ad_texts, "words")
    truth = plan.truth(np.concatenate(plan.folds))[0]
    for run in (ours, plain):
        print(f"AUC of {run.__name__}: {np.nanmean(auc(truth, run(*arguments))):.4f}")
    times = race(
        {"wantads": lambda: ours(*arguments), "NumPy and scikit-learn": lambda: plain(*arguments)},
        3,
    )
    show("lastfm-640, ten folds, one thread", times, unit="s")


if __name__ == "__main__":
    main()
