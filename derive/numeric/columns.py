"""Which columns of a table go to which symbol. Shapes decide, and a heading only where shapes cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from derive.algebra.quantity import Quantity
from derive.errors import InputError
from derive.numeric.data import Arrays, Numbers, SparseTable, Table


@dataclass(frozen=True)
class LabelColumn:
    """Where a table had the labels or targets."""

    number: int  # in the file, from 1
    name: str | None


@dataclass(frozen=True)
class Bound:
    arrays: dict[str, Numbers]
    labels: tuple[str, str] | None  # the user's names for -1 and +1
    column: LabelColumn | None
    classes: np.ndarray | None = None  # each sample's, where there may be more than two


def from_table(wanted: Sequence[Quantity], table: Table) -> Bound:
    wanted = [replace(q, name=q.classes_of, axes=q.axes[:1]) if q.classes_of else q for q in wanted]
    matrices = [quantity for quantity in wanted if len(quantity.axes) >= 2]
    vectors = [quantity for quantity in wanted if len(quantity.axes) == 1]
    axes = {vector.axes[0] for vector in vectors}
    fits = not matrices or (len(set(matrices[0].axes)) == len(matrices[0].axes) == 2 and axes <= set(matrices[0].axes))
    if len(matrices) > 1 or len(axes) > 1 or not fits:
        names = ", ".join(quantity.name for quantity in (*matrices, *vectors))
        raise InputError(f"{table.path}: one table cannot give {names}; use a JSON or NPZ file with these names")
    if not (matrices or vectors):
        raise InputError(f"{table.path}: the problem takes no array; give its numbers with --set or in a JSON file")

    if not matrices and isinstance(table, SparseTable):
        raise InputError(f"{table.path}: a LIBSVM file holds samples with features, and the problem takes none")
    if not matrices and table.width > len(vectors) and not {vector.name for vector in vectors} <= set(table.names):
        names = " and ".join(vector.name for vector in vectors)
        raise InputError(f"{table.path}: it has {table.width} columns; head those that hold {names} with these names")

    # The label or target is the vector of signs, or else the one that no column is named after.
    others = [name for k, name in enumerate(table.names) if k != table.label]
    label = min(
        vectors,
        key=lambda v: (not (v.signs or v.classes_of), v.name != table.label_name, v.name in others),
        default=None,
    )
    if label and label.name in others and not matrices:
        table = replace(table, label=table.names.index(label.name))
    arrays: dict[str, Numbers] = {}
    for vector in (vector for vector in vectors if vector is not label):
        rest = [k for k in range(table.width) if k != table.label]
        if vector.name in table.names and table.names.index(vector.name) != table.label:
            column = table.names.index(vector.name)
        elif not matrices and len(rest) == 1:
            column = rest[0]
        elif vector.name == table.label_name:
            raise InputError(f"{table.path}: {vector.name} was taken for the labels; name their column with --label")
        else:
            raise InputError(f"{table.path}: no column is headed {vector.name}; add one, or use a JSON or NPZ file")
        arrays[vector.name], table = replace(table, label=column).targets(), without_column(table, column)

    labels = many = None
    if label and label.classes_of:
        many = table.many_classes()
    elif label and label.signs:
        classes = table.classes()
        arrays[label.name], labels = classes.signs, (classes.name(-1), classes.name(1))
    elif label:
        arrays[label.name] = table.targets()
    if matrices:
        samples = table.features() if label else table.unlabelled()
        by_column = label is not None and label.axes[0] == matrices[0].axes[1]
        arrays[matrices[0].name] = Numbers(samples.floats.T, samples.written.T) if by_column else samples
    heading = table.header[table.label] if table.header else None
    return Bound(arrays, labels, LabelColumn(table.columns[table.label], heading) if label and matrices else None, many)


def without_column(table: Table, column: int) -> Table:
    kept = [k for k in range(table.width) if k != column]
    return replace(
        table,
        cells=table.cells[:, kept],
        plain=table.plain[:, kept],
        columns=tuple(table.columns[k] for k in kept),
        header=table.header and tuple(table.header[k] for k in kept),
        label=kept.index(table.label),
    )


def new_samples(new: Table | Arrays, training: object, name: str, features: int) -> np.ndarray:
    """The samples to predict for, with their features in the order of the training data."""
    if isinstance(new, Table):
        like = training if isinstance(training, Table) and training.feature_count == features else features
        return new.samples(like).floats
    if name not in new.readers:
        raise InputError(f"{new.path}: it has no {name}, the samples to predict for")
    samples = new.readers[name]().floats
    samples = samples.reshape(-1, features) if samples.ndim == 1 and features in (1, samples.size) else samples
    if samples.shape[1:] != (features,):
        raise InputError(f"{new.path}: each sample in {name} must be a row of {features} features")
    return samples
