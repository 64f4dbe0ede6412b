"""Every command and flag. Nothing heavy is imported here, so that `--help` is quick."""

import argparse
import codecs
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from derive import __version__
from derive.errors import InputError

FORMAT_OF_SUFFIX = {".json": "json", ".sarif": "sarif", ".html": "html", ".md": "markdown", ".tex": "latex"}

EXAMPLES = {
    "": """\
  dualcheck demo
  dualcheck check notes.md
  dualcheck derive soft-margin -o derivation.html
  dualcheck solve hard-margin points.csv --exact

exit status:
  0  all is well
  1  a formula is wrong, a property fails, or no optimum was found
  2  the input or the call is unusable""",
    "demo": """\
  dualcheck demo
  dualcheck demo -o pages""",
    "check": """\
  dualcheck check notes.md --all
  dualcheck check course/ -o errata.html
  dualcheck check --problem question.md answers/
  dualcheck check chapter3.tex --preamble macros.tex --diff
  dualcheck check - < notes.md""",
    "derive": """\
  dualcheck derive hard-margin
  dualcheck derive my-problem.md --format latex
  dualcheck derive lecture.md --at 42 --sections primal,dual,kkt --multipliers lambda,nu
  dualcheck derive soft-margin points.csv --set C=1 -o derivation.html""",
    "solve": """\
  dualcheck solve hard-margin points.csv --exact
  dualcheck solve soft-margin points.csv --set C=10 --kernel rbf --set gamma=0.5 --predict new.csv
  dualcheck solve my-problem.md arrays.json --format json""",
    "verify": """\
  dualcheck verify soft-margin
  dualcheck verify my-problem.md --examples 300 --seed 7
  dualcheck verify soft-margin --kernel poly --set degree=2 --set coef0=1""",
    "list": "  dualcheck list",
}


class Parser(argparse.ArgumentParser):
    """Reports a bad call as it would any bad input."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    """The options of one command, with `module` naming the module that runs it."""
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if options.command is None:
        if rest:
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
        parser.print_help()
        parser.exit(2)
    _place_stragglers(options, rest)
    if options.format is None:
        suffix = options.output.suffix.lower() if options.output and options.command != "demo" else ""
        implied = FORMAT_OF_SUFFIX.get(suffix)
        options.format = implied if implied in options.formats else "text"
    if options.output == Path("-") and options.command != "demo":
        options.output = None
    _protect_inputs(options)
    if "settings" in options:
        options.settings = dict(options.settings)
    return options


def _place_stragglers(options: argparse.Namespace, rest: list[str]) -> None:
    """Take the paths that stand after a flag, which argparse leaves over."""
    if not any(word.startswith("-") and word != "-" for word in rest):
        if options.command == "check":
            options.paths += rest
            return
        if options.command in ("derive", "solve") and options.data is None and len(rest) == 1:
            options.data = Path(rest[0])
            return
    if rest:
        raise InputError(f"unrecognized arguments: {' '.join(rest)} (see dualcheck {options.command} --help)")


def _protect_inputs(options: argparse.Namespace) -> None:
    if options.output is None or not os.path.isfile(options.output):
        return
    given = vars(options)
    inputs = [*given.get("paths", ()), *given.get("preamble", ()), *map(given.get, ("problem", "data", "predict"))]
    if any(path and os.path.exists(path) and os.path.samefile(path, options.output) for path in inputs):
        raise InputError(f"-o would overwrite {options.output}, which is an input")


def _parser() -> Parser:
    parser = Parser(
        prog="dualcheck",
        description="A proofreader for Lagrangian duality: it checks notes, derives duals and solves them.",
        epilog=f"examples:\n{EXAMPLES['']}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"dualcheck {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")

    def command(name: str, job: str, *formats: str) -> Parser:
        own = commands.add_parser(
            name,
            help=job,
            description=f"{job[0].upper()}{job[1:]}.",
            epilog=f"examples:\n{EXAMPLES[name]}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        _add_output(own, ("text", "json", *formats), folder=name == "demo")
        own.set_defaults(module="catalogue" if name == "list" else name)
        return own

    command("demo", "check, derive and solve a built-in example, and write its reports")
    _add_check(command("check", "give a verdict for every formula in the notes", "html", "markdown", "sarif", "github"))
    _add_derive(command("derive", "work out the dual of a problem, step by step", "html", "markdown", "latex"))
    _add_solve(command("solve", "solve the derived dual, recover the primal and certify both"))
    _add_verify(command("verify", "test strong duality and the KKT conditions on generated data"))
    command("list", "list the problems in the catalogue")
    return parser


def _add_output(parser: Parser, formats: tuple[str, ...], *, folder: bool) -> None:
    parser.set_defaults(formats=formats)
    if folder:
        parser.add_argument("--format", choices=formats, help="the form of the summary (default: text)")
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="DIR",
            default=Path("dualcheck-demo"),
            help="the folder for the reports (default: %(default)s)",
        )
    else:
        parser.add_argument("--format", choices=formats, help="default: what the suffix of -o implies, or else text")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the result to this file")


def _add_check(parser: Parser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file of notes, a folder of them, or - for standard input")
    add("--problem", metavar="PROBLEM", help="hold every file to this primal: a name from `dualcheck list`, or a file")
    add("--all", action="store_true", help="show every formula, with how it was read and what was assumed")
    add("--strict", action="store_true", help="fail on warnings and unchecked formulas too")
    mends = parser.add_mutually_exclusive_group()
    mends.add_argument("--diff", action="store_true", help="show the fixes of wrong formulas as a patch")
    mends.add_argument("--fix", action="store_true", help="write the fixes of wrong formulas into the notes")
    add("--preamble", type=Path, action="append", default=[], metavar="FILE", help="read macros from this file too")
    _add_encoding(parser)


def _add_derive(parser: Parser) -> None:
    _add_problem(parser)
    _add_data(parser)
    _add_kernel(parser)
    for flag, purpose in (
        ("--sections", "write only these sections, such as primal,lagrangian,dual,solution"),
        ("--multipliers", "name the multipliers, in the order of the constraints, such as lambda,nu"),
    ):
        parser.add_argument(flag, type=_names, action="extend", default=[], metavar="NAME,...", help=purpose)


def _add_solve(parser: Parser) -> None:
    _add_problem(parser)
    _add_data(parser)
    _add_kernel(parser)
    add = parser.add_argument
    add("--exact", action="store_true", help="give the optimum in fractions, checked exactly")
    add("--predict", type=Path, metavar="FILE", help="give decision values for the samples in this table")
    add("--method", choices=("slsqp", "smo", "clarabel"), help="default: chosen by the dual's structure and size")


def _add_verify(parser: Parser) -> None:
    _add_problem(parser)
    add = parser.add_argument
    add("--examples", type=_count, default=100, metavar="N", help="data sets to try (default: %(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the search (default: %(default)s)")
    _add_kernel(parser)
    _add_settings(parser)


def _add_problem(parser: Parser) -> None:
    parser.add_argument("problem", metavar="PROBLEM", help="a name from `dualcheck list`, or notes that state a primal")
    parser.add_argument("--at", metavar="LINE", help="take the problem on this line; in a notebook, CELL:LINE")


def _add_data(parser: Parser) -> None:
    add = parser.add_argument
    kinds = "a table with one sample a row (CSV, TSV, LIBSVM), or arrays by name (JSON, NPZ)"
    add("data", type=Path, nargs="?", metavar="DATA", help=kinds)
    add(
        "--label",
        metavar="COLUMN",
        help="the table's column of labels (default: the one headed y, label, class or target, or else the last)",
    )
    _add_settings(parser)


def _add_settings(parser: Parser) -> None:
    parser.add_argument(
        "--set",
        dest="settings",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="give one symbol, such as C=0.1; may be repeated",
    )


def _add_kernel(parser: Parser) -> None:
    kinds = "linear, poly, rbf or a formula in LaTeX; --set gives gamma, degree and coef0"
    parser.add_argument("--kernel", metavar="KERNEL", help=kinds)


def _add_encoding(parser: Parser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, default="utf-8-sig", metavar="NAME", help="of the notes (default: UTF-8)"
    )


def _setting(word: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in word.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{word!r} is not NAME=VALUE, such as C=0.1")
    return name, value


def _names(word: str) -> list[str]:
    return [name.strip() for name in word.split(",")]


def _count(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number above 0")
    return int(word)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding; try latin-1, cp1252 or utf-16") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
