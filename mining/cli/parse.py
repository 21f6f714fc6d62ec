"""Show one text's tokens, lemmas, tags, dependencies and entities, and draw them."""

import argparse
from dataclasses import asdict
from pathlib import Path

from mining.cli.flags import add_settings, given_settings
from mining.cli.terminal import Answer, table_of
from mining.errors import InputError
from mining.features.tagging import ParsingSettings

EXAMPLE = 'headlines parse "obama visits new york" --entities entities.html --dependencies tree.svg'

_TOKEN_COLUMNS = ("token", "text", "lemma", "pos", "tag", "dependency", "head")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="a headline or a paragraph")
    for drawing in ("entities", "dependencies"):
        parser.add_argument(f"--{drawing}", type=_drawing, metavar="FILE", help=f"draw the {drawing}: .svg or .html")
    add_settings(parser, [ParsingSettings])


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.analyses.entities.parsing import parse

    # Bytes that are not text reach a program's arguments as lone surrogates.
    parsed = parse(arguments.text.encode(errors="replace").decode(), ParsingSettings.of(given_settings(arguments)))
    written = []
    for path, draw in ((arguments.entities, parsed.draw_entities), (arguments.dependencies, parsed.draw_dependencies)):
        if path:
            try:
                # The mark tells a browser the encoding, which displaCy's page does not state.
                path.write_text(draw(as_page=path.suffix.lower() == ".html"), "utf-8-sig")
            except OSError as error:
                raise InputError(f"{path}: cannot write there: {error.strerror}.") from error
            written.append(f"Wrote {path}")
    entities = table_of(parsed.entities) if parsed.entities else "No entities."
    tokens = table_of(parsed.tokens, _TOKEN_COLUMNS)
    return Answer(asdict(parsed), [f"Tagged as: {parsed.tagged_as}", "", tokens, "", entities, *written])


def _drawing(name: str) -> Path:
    if Path(name).suffix.lower() not in (".svg", ".html"):
        raise argparse.ArgumentTypeError(f"{name} should end in .svg or .html")
    return Path(name)
