"""The section on the kernel form."""

from collections.abc import Iterator

from derive.algebra.expr import Entry, Total, fresh
from derive.duality.derivation import Derivation
from derive.duality.kernels import NoKernel, decision_function, kernelise
from derive.report.derivation.formulas import equation, printer_for, sentence
from derive.report.derivation.outline import Block, Paragraph, Verbatim
from derive.report.derivation.theory import dual_display


def kernel_blocks(derivation: Derivation) -> Iterator[Block]:
    """Nothing for a problem that fits no function to samples."""
    decision = decision_function(derivation)
    if decision is None:
        return
    try:
        form = kernelise(derivation)
    except NoKernel as refusal:
        yield Paragraph(Verbatim(sentence(f"there is {refusal}")))
        return
    quantities = {**derivation.standard.symbols, **form.quantities, decision.point.name: decision.point}
    printer = printer_for(derivation.standard, quantities)
    rows, features = quantities[form.samples].axes
    i, j, k = fresh(rows), fresh(rows), fresh(features)
    product = Total(Entry(form.samples, i, k) * Entry(form.samples, j, k), k)
    (kernel, inner), _ = printer.sides([Entry(form.gram.name, i, j), product])
    samples = "the samples" if quantities[form.samples].shown else f"the rows of ${printer.name(form.samples)}$"
    yield Paragraph(
        f"The dual meets {samples} only in inner products. Write ${kernel} = {inner}$. The dual problem becomes"
    )
    yield dual_display(printer, form.dual)
    if form.decision is not None:
        point = printer.name(decision.point.name)
        letter = next((letter for letter in "fhus" if letter not in quantities), r"\phi")
        yield Paragraph(f"At a new point ${point}$ the decision function is")
        yield equation(f"{letter}({point})", printer.latex(form.decision))
    yield Paragraph(
        "Any positive semidefinite kernel may now take the place of the inner product. "
        "That solves the same problem for the images of the samples in the kernel's feature space."
    )
