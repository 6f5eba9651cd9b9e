"""bayesianEDA, Algorithm 1 of Amin and Faghih (2022). docs/paper.md lists the departures."""

from poral.reference.paper.em import PaperFit, fit_paper

__all__ = ["PaperFit", "fit_paper"]
