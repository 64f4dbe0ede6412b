"""`dualcheck solve`: solve the derived dual on data, recover the primal, and certify both."""

from argparse import Namespace

from derive.catalogue import load_problem
from derive.commands import ALL_WELL, FAULT_FOUND
from derive.commands.output import emit, emit_json, progress, remark
from derive.duality.dualise import dualise
from derive.duality.kernels import decision_function
from derive.errors import InputError
from derive.numeric.bind import Data, bind, settable
from derive.numeric.columns import new_samples
from derive.numeric.data import Table, load_data
from derive.numeric.predict import predict
from derive.numeric.run import solve_dual
from derive.report.solution import solution_json, solution_text


def run(options: Namespace) -> int:
    derivation = dualise(load_problem(options.problem, options.at))
    data: Data = load_data(options.data, options.label) if options.data else {}
    for notice in data.notices if isinstance(data, Table) else ():
        remark(notice)

    samples = None
    if options.predict:  # read first, so that a bad file does not cost a long solve
        decision = decision_function(derivation)
        if decision is None:
            raise InputError("--predict: the problem fits no function of a sample, so there is nothing to predict")
        own = {name: value for name, value in options.settings.items() if name in settable(derivation.problem)}
        features = bind(derivation.problem, data, own).values[decision.samples].shape[1]
        samples = new_samples(load_data(options.predict), data, decision.samples, features)

    with progress() as show:
        result = solve_dual(
            derivation,
            data,
            settings=options.settings,
            method=options.method,
            exact=options.exact,
            kernel=options.kernel,
            progress=show,
        )
    prediction = predict(result, samples) if samples is not None and result.status == "optimal" else None
    if options.format == "json":
        emit_json(solution_json(result, prediction), options.output)
    else:
        emit(solution_text(result, prediction), options.output)
    return ALL_WELL if result.status == "optimal" else FAULT_FOUND
