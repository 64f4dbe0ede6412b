"""A property run, as text and as JSON."""

import json
from typing import Any

from derive.properties.outcome import Verification
from derive.report.plain import printable


def verification_text(run: Verification) -> str:
    lines = [f"{run.title or 'Property run'} (seed {run.seed})", run.tried]
    if run.examples:
        counts = ", ".join(f"{count} {status}" for status, count in run.statuses.items())
        lines.append(f"Instances: {run.examples} ({counts}).")
    lines += [*run.notes, ""]
    width = max(len(outcome.name) for outcome in run.outcomes)
    for outcome in run.outcomes:
        verdict = "FAILED" if outcome.failure else outcome.verdict
        lines.append(f"  {verdict:<7} {outcome.checked:>5}  {outcome.name:<{width}}  {outcome.statement}")
    failures = [(outcome.name, outcome.failure) for outcome in run.outcomes if outcome.failure]
    for name, failure in failures:
        lines += ["", f"{name}: {failure.message}", f"  smallest data found: {json.dumps(failure.data)}"]
    tried = sum(outcome.verdict == "passed" for outcome in run.outcomes)
    if failures:
        ending = f"{len(failures)} of {len(run.outcomes)} properties failed. Repeat the run with --seed {run.seed}."
    elif not run.passed:
        ending = "Not verified: no instance had an optimum that the solver could certify."
    elif tried < len(run.outcomes):
        ending = f"{tried} of {len(run.outcomes)} properties held; the rest applied to no instance."
    else:
        ending = f"All {tried} properties held."
    return printable("\n".join([*lines, "", ending]))


def verification_json(run: Verification) -> dict[str, Any]:
    return {
        "problem": run.title,
        "passed": run.passed,
        "seed": run.seed,
        "examples": run.examples,
        "tried": run.tried,
        "statuses": dict(run.statuses),
        "notes": list(run.notes),
        "properties": [
            {
                "name": outcome.name,
                "statement": outcome.statement,
                "verdict": outcome.verdict,
                "checked": outcome.checked,
                "failure": outcome.failure and {"message": outcome.failure.message, "data": dict(outcome.failure.data)},
            }
            for outcome in run.outcomes
        ],
    }
