"""Show one text's tone and the words that made it, its tokens and its entities, and draw them."""

import argparse
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from mining.analyses.sentiment import ToneSettings
from mining.cli.flags import add_settings, given_settings
from mining.cli.terminal import Answer, table_of
from mining.errors import InputError
from mining.features.tagging import ParsingSettings
from mining.settings import own_fields
from mining.settings.job_file import read_job_file

EXAMPLE = 'headlines parse "obama visits new york" --entities entities.html --dependencies tree.svg'

_GROUPS = (ToneSettings, ParsingSettings)
_TOKEN_COLUMNS = ("token", "text", "lemma", "pos", "tag", "dependency", "head")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="a headline or a paragraph")
    for drawing in ("entities", "dependencies"):
        parser.add_argument(f"--{drawing}", type=_drawing, metavar="FILE", help=f"draw the {drawing}: .svg or .html")
    parser.add_argument("--job", metavar="FILE", help="a job file, whose tone words and aliases are used")
    add_settings(parser, _GROUPS)


def execute(arguments: argparse.Namespace) -> Answer:
    # Bytes that are not text reach a program's arguments as lone surrogates.
    text = arguments.text.encode(errors="replace").decode()
    job, used = read_job_file(arguments.job) if arguments.job else {}, [n for g in _GROUPS for n in own_fields(g)]
    given = {name: job[name] for name in used if name in job} | given_settings(arguments)
    tone = _tone(text, ToneSettings.of(given))
    settings, wants_tags = ParsingSettings.of(given), arguments.entities or arguments.dependencies
    if not (wants_tags or "spacy_model" in given or (find_spec("spacy") and find_spec(settings.spacy_model))):
        advice = "Tokens and entities need spaCy and its English model: see docs/entities.md."
        return Answer(tone.data, [*tone.shown, "", advice])
    tags = _tags(text, settings, arguments)
    return Answer({**tags.data, **tone.data}, [*tone.shown, "", *tags.shown])


def _tone(text: str, settings: ToneSettings) -> Answer:
    from mining.text.cleaning import clean_one
    from mining.text.sentiment_labels import METHODS
    from mining.text.tone import explain_tone

    score, reasons = explain_tone(clean_one(text), settings.tone_words)
    label, words = METHODS["tone"].label(score), list(map(asdict, reasons))
    data = {"text": text, "tone": score, "tone_label": label, "tone_words": words}
    return Answer(data, [f"Tone: {score:+.2f} ({label})", table_of(words) if words else "No word has a tone."])


def _tags(text: str, settings: ParsingSettings, arguments: argparse.Namespace) -> Answer:
    from mining.analyses.entities.parsing import parse

    parsed, written = parse(text, settings), []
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
