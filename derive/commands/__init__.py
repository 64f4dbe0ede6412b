"""One module for each command, with `run(options) -> int`. The options are declared in `derive.commands.arguments`."""

ALL_WELL, FAULT_FOUND, UNUSABLE = 0, 1, 2
