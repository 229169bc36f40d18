"""Who votes for a member under each of the click paper's filters that has neighbours.

In CF (equation 2) they are the members with the nearest clicks. In social filtering, SF
(equation 3), they are the members whom one visits most. CBCF and SFCF (equation 4) are CF on
clicks whose gaps are filled.
"""

from wantads.core.arrays import Mask, Rows
from wantads.recommending.click_log import ClickLog
from wantads.recommending.scorers.boosted_filtering import FillScores, boosted_neighbours
from wantads.recommending.scorers.content_filtering import TfIdf
from wantads.recommending.scorers.neighbour_search import equal_votes, euclidean_neighbours
from wantads.recommending.scorers.score_kinds import SparseScores
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import TrainOptions


def find_neighbours(
    log: ClickLog,
    rows: Rows,
    tf_idf: TfIdf,
    stated: SparseMatrix,
    options: TrainOptions,
    voters: Mask,
) -> dict[str, SparseMatrix]:
    """Return each filter's neighbours of the members in `rows`, the nearest first.

    Args:
        stated: Member x term, for every member's stated interests.
        options: How many neighbours each filter has.
        voters: The members who may be neighbours. SF's neighbours may be anyone.
    """
    clicks = log.clicks
    friends = equal_votes(log.visits.strongest(options.sf_k))

    def boosted(fill: FillScores) -> SparseMatrix:
        nearest = boosted_neighbours(clicks, fill, rows, voters, options.boosted_k)
        return SparseMatrix.ones_at(nearest, len(clicks))

    nearest = euclidean_neighbours(clicks.take(rows), rows, clicks, voters, options.cf_k)
    sf = friends.take(rows)
    return {
        "sf": sf,
        "sfcf": boosted(SparseScores(friends, clicks).take) if len(friends.values) else sf,
        "cbcf": boosted(lambda block: tf_idf.cbf(clicks.take(block), stated.take(block))),
        "cf": SparseMatrix.ones_at(nearest, len(clicks)),
    }
