"""`dualcheck derive`: the worked derivation, and with data its solution, plots and property runs."""

import re
from argparse import Namespace
from pathlib import Path

from derive.catalogue import load_problem, locate
from derive.commands import ALL_WELL, FAULT_FOUND
from derive.commands.output import emit, emit_bytes, emit_json, progress, remark
from derive.duality.derivation import Derivation
from derive.duality.kernels import kernelise
from derive.duality.naming import dualise_with
from derive.errors import InputError
from derive.properties.outcome import Verification
from derive.report.derivation import DATA_SECTIONS, THEORY_SECTIONS, check_sections, outline_of, written
from derive.report.derivation.as_json import as_json
from derive.report.derivation.outline import Outline, Section

_EXAMPLES = 25  # for each property; `verify` is the place for a long run


def run(options: Namespace) -> int:
    output = options.output
    for source in filter(None, (locate(options.problem), options.data)):
        if output and output.is_file() and source.is_file() and output.samefile(source):
            raise InputError(f"{output} is an input, and the report would overwrite it")
    check_sections(options.sections, THEORY_SECTIONS + DATA_SECTIONS)
    derivation = dualise_with(load_problem(options.problem, options.at), options.multipliers)
    if options.kernel:
        kernelise(derivation)  # refuses, with the reason, a problem that has no kernel form
    if options.data is None and (options.kernel or options.label):
        raise InputError(f"--{'kernel' if options.kernel else 'label'} applies to DATA, and none was given")
    wanted = _data_sections(options)
    sections, fields, status = _evidence(derivation, wanted, options) if wanted else ([], {}, ALL_WELL)
    outline = outline_of(derivation, *sections, only=options.sections)
    if empty := [key for key in options.sections if key not in {section.key for section in outline.sections}]:
        remark(f"this problem has no section {' or '.join(empty)}")
    if options.format == "json":
        emit_json(as_json(outline) | fields, output)
    else:
        emit(written(outline, options.format, save_plots(outline, options.format, output)), output)
    return status


def save_plots(outline: Outline, format: str, report: Path | None) -> dict[str, str]:
    """Write the plots that a Markdown or LaTeX report refers to beside it, and return their files' names."""
    if format not in ("markdown", "latex") or not any(outline.plots()):
        return {}
    if report is None or (report.exists() and not report.is_file()):
        remark("the plots are left out; with -o FILE they are written beside the report")
        return {}
    stem = re.sub("[^A-Za-z0-9]+", "-", report.stem).strip("-") or "plot"  # a name that LaTeX can include
    names = {}
    for plot in outline.plots():
        names[plot.name] = f"{stem}-{plot.name}.{'svg' if format == 'markdown' else 'pdf'}"
        emit_bytes(plot.file("svg" if format == "markdown" else "pdf"), report.with_name(names[plot.name]))
    return names


def _data_sections(options: Namespace) -> list[str]:
    """Those to write. The problem's own numbers are data enough for a section that is asked for by name."""
    has_data = bool(options.data or options.settings)
    if not options.sections:
        return list(DATA_SECTIONS) if has_data else []
    if has_data and "solution" not in options.sections:
        remark("the data are not used, since --sections leaves out the solution")
    return [key for key in DATA_SECTIONS if key in options.sections]


def _evidence(
    derivation: Derivation, wanted: list[str], options: Namespace
) -> tuple[list[Section], dict[str, object], int]:
    """The sections on the data, the same as JSON, and the exit status."""
    # A report without data should not wait for SciPy and Hypothesis.
    from derive.numeric.bind import Data
    from derive.numeric.data import Table, load_data
    from derive.properties.run import verify
    from derive.report.derivation.evidence import properties_section, solution_section, solve_for_report
    from derive.report.solution import solution_json
    from derive.report.verification import verification_json

    sections: list[Section] = []
    fields: dict[str, object] = {}
    is_well = True
    if "solution" in wanted:
        data: Data = load_data(options.data, options.label) if options.data else {}
        for notice in data.notices if isinstance(data, Table) else ():
            remark(notice)
        with progress() as show:
            result = solve_for_report(derivation, data, settings=options.settings, kernel=options.kernel, progress=show)
        sections.append(solution_section(result))
        fields["solution"] = solution_json(result)
        is_well = result.status == "optimal"
    if "properties" in wanted:
        try:
            with progress() as show:
                verification = verify(derivation, examples=_EXAMPLES, progress=show)
        except InputError as refusal:
            verification = Verification("", 0, 0, "", {}, (), notes=(str(refusal),))
        sections.append(properties_section(verification))
        fields["verification"] = verification_json(verification)
        is_well &= not any(outcome.failure for outcome in verification.outcomes)
    return sections, fields, ALL_WELL if is_well else FAULT_FOUND
