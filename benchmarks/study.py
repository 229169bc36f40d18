"""The five filters and a logistic regression a member, in ten folds, beside a plain loop."""

from benchmarks.common import data_folder, one_thread, race, show

one_thread()

import numpy as np
from sklearn.linear_model import LogisticRegression

from wantads.evaluation.clicks.click_measures import auc
from wantads.evaluation.clicks.fold_plan import plan_for
from wantads.evaluation.clicks.folds import Filters
from wantads.evaluation.clicks.member_learners import Cases
from wantads.evaluation.clicks.study_data import ClickData, StudyOptions
from wantads.evaluation.clicks.study_sources import from_folder
from wantads.recommending.scorers.content_filtering import TfIdf


def ours(data, plan, tf_idf):
    found = []
    for members in plan.folds:
        filters = Filters(plan, plan.longest, members, tf_idf, data.filters)
        cases = Cases.of(filters.scores(), filters.clicks, plan.visible, plan.hidden)
        found.append(cases.logits("lr", data.filters))
    return np.vstack(found)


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
    found = []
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
            model = (
                LogisticRegression().fit(scaled[plan.visible], clicked) if clicked.any() else None
            )
            found.append(model.decision_function(scaled[plan.hidden]) if model else 0 * plan.hidden)
    return np.array(found)


def main():
    data = ClickData(**vars(from_folder(data_folder(__doc__) / "clicks/lastfm-640")))
    given = data, plan_for(data, StudyOptions()), TfIdf.fit(data.log.ad_texts, "words")
    truth = given[1].truth(np.concatenate(given[1].folds))[0]
    for run in (ours, plain):
        print(f"AUC of {run.__name__}: {np.nanmean(auc(truth, run(*given))):.4f}")
    times = race(
        {"wantads": lambda: ours(*given), "NumPy and scikit-learn": lambda: plain(*given)}, 3
    )
    show("lastfm-640, ten folds, one thread", times, unit="s")


if __name__ == "__main__":
    main()
