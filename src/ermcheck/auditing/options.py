"""Options that an audit has no use for with the loss and the data that it was given. They are refused, not ignored."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from ermcheck.checks.claims.notation import listed
from ermcheck.models.errors import InputError
from ermcheck.models.tables.table import Selection, Table


def refuse(options: Mapping[str, object], reason: str) -> None:
    """An option that is None was not given."""
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{reason}: leave out {listed(given)}")


def refuse_unused_columns(selection: Selection, data: object, is_for_a_model: bool) -> None:
    defaults = asdict(Selection())
    chosen = {name: value for name, value in asdict(selection).items() if value != defaults[name]}
    if data is None:
        refuse(chosen, "columns are named, but there is no data")
    elif is_for_a_model and isinstance(data, tuple | np.ndarray):
        refuse(chosen, "a Model takes arrays as they are, and only a file or a data frame has columns to choose")
    elif isinstance(data, tuple):
        refuse({"target": selection.target}, "in a pair (x, y), y is the target")
    elif isinstance(data, Table) and selection.target != data.target:
        refuse({"target": selection.target}, f"the Table's target is {data.target!r}, as chosen in read_table")
