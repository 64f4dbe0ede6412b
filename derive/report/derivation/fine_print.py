"""The section on what is often said of a solution, and is not quite so."""

from collections.abc import Iterator

from derive.algebra.printing import Printer, plain
from derive.duality.derivation import Derivation
from derive.duality.fine_print import Example, fine_print
from derive.report.derivation.formulas import listed, sentence
from derive.report.derivation.numbers import array
from derive.report.derivation.outline import TIE, Block, Paragraph, Table


def fine_print_blocks(derivation: Derivation) -> Iterator[Block]:
    printer = Printer(derivation.standard.symbols)
    for remark in fine_print(derivation):
        if remark.example is None:
            yield Paragraph(remark.text)
        else:
            yield from _with_example(remark.text, remark.example, printer)


def _with_example(text: str, example: Example, printer: Printer) -> Iterator[Block]:
    """The numbers stay out of mathematics mode: they are one instance, and no claim about the problem."""
    sizes = [f"{name} = {length}" for name, length in example.sizes.items() if not name.isdigit()]
    data = [f"{plain(printer.name(name))} = {array(value)}" for name, value in example.data.items()]
    settings = [setting.replace(" = ", f"{TIE}={TIE}") for setting in sizes + data]
    instance = f" For example, take {listed(settings)}." if settings else ""
    yield Paragraph(f"{text}{instance} {sentence(example.caption)}")
    if names := list(dict.fromkeys(name for point in example.points for name in point)):
        rows = (tuple(array(point[name]) if name in point else "" for name in names) for point in example.points)
        yield Table(tuple(f"${printer.name(name)}$" for name in names), tuple(rows))
