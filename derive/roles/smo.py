from derive.roles.case import Case
from derive.roles.chains import Chain
from derive.roles.steps import Step


def smo_steps(case: Case, chain: Chain) -> list[Step] | None:
    return None
