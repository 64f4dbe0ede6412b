"""`dualcheck list`: the problems in the catalogue."""

from argparse import Namespace

from derive.catalogue import listing, names
from derive.commands import ALL_WELL
from derive.commands.output import emit, emit_json


def run(options: Namespace) -> int:
    entries = [listing(name) for name in names()]
    if options.format == "json":
        problems = [{"name": e.name, "title": e.title, "summary": e.summary, "path": str(e.path)} for e in entries]
        emit_json({"problems": problems}, options.output)
    else:
        width = max(len(entry.name) for entry in entries)
        emit("\n".join(f"{entry.name:{width}}  {entry.title}" for entry in entries), options.output)
    return ALL_WELL
