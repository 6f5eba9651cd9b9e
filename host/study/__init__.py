"""From results to a study's tables, figures and files."""

from poral.study.batch import Study, analyze_study
from poral.study.design import Design
from poral.study.tables import read_table

__all__ = ["Design", "Study", "analyze_study", "read_table"]
