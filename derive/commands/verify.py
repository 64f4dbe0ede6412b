"""`dualcheck verify`: test a problem's derivation on generated data."""

from argparse import Namespace

from derive.catalogue import load_problem
from derive.commands import ALL_WELL, FAULT_FOUND
from derive.commands.output import emit, emit_json, progress
from derive.properties.run import verify
from derive.report.verification import verification_json, verification_text


def run(options: Namespace) -> int:
    problem = load_problem(options.problem, options.at)
    with progress() as show:
        found = verify(
            problem,
            examples=options.examples,
            seed=options.seed,
            kernel=options.kernel,
            settings=options.settings,
            progress=show,
        )
    if options.format == "json":
        emit_json(verification_json(found), options.output)
    else:
        emit(verification_text(found), options.output)
    return ALL_WELL if found.passed else FAULT_FOUND
