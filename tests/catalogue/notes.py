from derive.problems.reading import read_problem
from derive.read.load import from_text


def problem_from(text):
    return read_problem(from_text(text))
