"""The reports that the Python API returns, which Jupyter displays."""

from derive.report.findings.markdown import notebook_findings
from derive.report.findings.proofread import Proofread


class Report(Proofread):
    def _repr_markdown_(self) -> str:
        return notebook_findings([self])


class Reports(list[Report]):
    def _repr_markdown_(self) -> str:
        return notebook_findings(self)
