"""The list of matching methods. To add one, write a `Ranker` and register it here.

The command line's help is built from this list, so a method is imported only when it is loaded.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from wantads.matching.paper.paper_options import PaperOptions

if TYPE_CHECKING:
    from wantads.matching.ranker import Ranker, Resources


class Method(NamedTuple):
    """A way to rank ads for a page."""

    name: str  # what users type
    title: str  # what screens show
    from_paper: bool
    loader: str  # the function that takes the resources and the options, and returns the ranker

    def load(self, resources: "Resources", options: PaperOptions | None = None) -> "Ranker":
        """Return the method's ranker. This is slow the first time for the paper's methods."""
        loader: Callable[[Resources, PaperOptions], Ranker] = resolve_name(self.loader)
        return loader(resources, options or PaperOptions())


DEFAULT = Method("best", "Default", False, "wantads.matching.default_ranker:load_default")
BCCA = Method("bcca", "BCCA", True, "wantads.matching.paper.cascade:load_bcca")
PCA = Method("pca", "PCA", True, "wantads.matching.paper.cascade:load_pca")
METHODS = {method.name: method for method in (DEFAULT, BCCA, PCA)}
PAPER_METHODS = [name for name, method in METHODS.items() if method.from_paper]
RANDOM = "random"  # the baseline of experiments and blind judging, which ranks nothing
COMPARABLE = (*METHODS, RANDOM)
USUAL_ARMS = (DEFAULT.name, PCA.name)  # what an experiment compares unless it is told
