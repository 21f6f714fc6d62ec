"""The `headlines` command. Each subcommand is a module with a docstring, `EXAMPLE`, `configure` and `execute`.

Those modules import nothing heavy until they execute, so that help and mistakes in arguments come at once.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from mining.cli.process import run_and_exit, start_arrow_alone
from mining.errors import InputError, MiningError

COMMANDS_BY_TASK = {
    "Mine headlines": {
        "demo": "run the whole job on a built-in, made-up corpus",
        "run": "fit models to headlines and mine them",
        "submit": "hand a job to Slurm or Kubernetes",
    },
    "Ask the results a question": {
        "show": "print a summary, a table, or selected rows",
        "search": "rank headlines against a query",
        "similar": "find the headlines nearest to a text",
        "count": "count the rows that match, by period, outlet or cluster",
        "contrast": "compare outlets or periods in themes, words and tone",
        "stories": "list the biggest stories, or tell the timeline of one",
        "focus": "mine selected rows as results of their own",
    },
    "Keep the results up to date": {
        "collect": "fetch feeds and NewsAPI into an inbox of files",
        "update": "add what is new, with the models already in OUT",
        "brief": "say what is new, as Markdown or HTML",
        "forget": "take some sources' rows out of OUT",
        "prune": "delete what only older runs need",
    },
    "Share the results": {
        "report": "write the report again from the tables",
        "export": "write a table as Parquet, CSV, JSON Lines or xlsx",
    },
    "Check the methods": {
        "compare": "compare the clusters of several variants of the settings",
        "parse": "show one text's tone, tokens, entities and dependencies",
    },
}
COMMANDS = [name for commands in COMMANDS_BY_TASK.values() for name in commands]

_WITHOUT_PANDAS = ("show", "search", "similar", "count", "contrast", "stories", "export")
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    try:
        arguments = build_parser(argv[0] if argv else None).parse_args(argv or ["--help"])
        from mining.cli.progress import reporting_progress

        if arguments.command in _WITHOUT_PANDAS:
            start_arrow_alone()
        with reporting_progress():
            answer = import_module(f"{__name__}.{arguments.command}").execute(arguments)
        if arguments.json:
            print(json.dumps(answer.data, default=str))
        else:
            answer.print()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("headlines: interrupted. Run the command again to finish the job.", file=sys.stderr)
        return _INTERRUPTED
    except Exception as error:
        return _fail(error, as_json="--json" in argv)
    return 0


def launch() -> NoReturn:
    """The entry point of a process that runs one command and ends."""
    run_and_exit(main)


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    as_written = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="headlines",
        usage="%(prog)s COMMAND [options]",
        description=_overview(),
        epilog="For a command's options: headlines COMMAND --help\nexample: headlines demo",
        formatter_class=as_written,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(
        prog=parser.prog, dest="command", required=True, metavar="COMMAND", help=argparse.SUPPRESS
    )
    for name in COMMANDS:
        command = commands.add_parser(name, allow_abbrev=False, formatter_class=as_written)
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            command.description, command.epilog = module.__doc__, f"example: {module.EXAMPLE}"
            command.add_argument("--json", action="store_true", help="put one JSON object on standard output")
            module.configure(command)
    return parser


def _overview() -> str:
    """argparse can list commands only as one group."""
    lines = ["Mine news headlines. OUT is the folder or s3:// URL that holds a run's results."]
    for task, commands in COMMANDS_BY_TASK.items():
        lines += ["", f"{task}:", *(f"  {name:10}{summary}" for name, summary in commands.items())]
    return "\n".join(lines)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"headline-mining {version('headline-mining')}")
        parser.exit()


def _fail(error: Exception, *, as_json: bool) -> int:
    from mining.store.filesystems import redact

    if isinstance(error, MiningError):
        message, status = redact(str(error)), error.exit_status
    else:
        import traceback

        print(redact("".join(traceback.format_exception(error))), file=sys.stderr)
        message, status = redact(f"{type(error).__name__}: {error}"), 1
    print(f"headlines: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message, "exit_status": status}), flush=True)
    return status
