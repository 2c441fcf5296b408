"""`allennlp-slu init`: looks at data, and writes a config that trains on it."""

import argparse
import shlex
from pathlib import Path
from typing import Any

from allennlp_slu.commands.options import add_data_options, data_options
from allennlp_slu.commands.output import add_output_option, check_output, write_output
from allennlp_slu.corpus import benchmarks, hold_out
from allennlp_slu.corpus.checks import UNUSABLE, Part, find_all
from allennlp_slu.corpus.overview import counted, finding_lines, part_lines
from allennlp_slu.corpus.rasa_project import Pipeline, find_pipeline
from allennlp_slu.corpus.sources import pooled, read_corpus
from allennlp_slu.corpus.splits import HELD_OUT, NOT_HELD_OUT
from allennlp_slu.errors import DataError, SluError
from allennlp_slu.recipes import encoders
from allennlp_slu.recipes.config_text import DataPaths, config_text
from allennlp_slu.recipes.profile import Profile
from allennlp_slu.recipes.recipe import choose_recipe


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "init",
        help="write a training config for your data",
        description="Checks the data, and writes a commented config that trains from any folder.",
    )
    several: dict[str, Any] = {"metavar": "DATA", "nargs": "+", "action": "extend"}
    parser.add_argument("--train", required=True, help="the training data", **several)
    parser.add_argument("--validation", help="(default: a tenth of the training data)", **several)
    parser.add_argument("--test", metavar="DATA", help="scored once, when training ends")
    parser.add_argument("--encoder", metavar="NAME", help="a Hugging Face model, or a folder")
    parser.add_argument("--epochs", type=int, metavar="N", help="(default: by the data's size)")
    parser.add_argument("--language", metavar="CODE", help="such as en, de or zh (default: en)")
    add_output_option(parser, "CONFIG")
    add_data_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    if args.epochs is not None and args.epochs < 1:
        raise SluError(f"--epochs must be at least 1, not {args.epochs}.")
    sources = {"train": args.train, "dev": args.validation or [], "test": filter(None, [args.test])}
    named = [(name, split) for split, names in sources.items() for name in names]
    check_output(args, [name for name, _ in named])
    options = data_options(args)
    parts = [Part(name, split, read_corpus(name, options)) for name, split in named]
    profile = Profile.of(pooled(part.corpus for part in parts if part.split == "train").utterances)
    _check(parts, profile)
    found = (find_pipeline(Path(name).expanduser(), options.encoding) for name in args.train)
    pipelines = list({each.file: each for each in found if each is not None}.values())
    for pipeline in pipelines:
        if pipeline.untrained_extractors:
            print(
                f"{pipeline.file} has extractors that do not learn from examples. This model will "
                f"not return their entities: {'; '.join(pipeline.untrained_extractors)}."
            )
    encoder = encoders.look_up(args.encoder or _default_encoder(args.language, pipelines, profile))
    recipe = choose_recipe(profile, encoder, args.epochs)
    write_output(args.output, [config_text(profile, recipe, _paths(parts), options).encode()])
    print(
        f"Wrote {args.output}: {counted(recipe.epochs, 'epoch')} of {encoder.name}.\n"
        f"\nNext:\n  allennlp train {shlex.quote(str(args.output))}"
    )
    return 0


def _check(parts: list[Part], profile: Profile) -> None:
    """Stops at what would stop training. The other findings are the user's to weigh."""
    findings = find_all(parts)
    print(*part_lines(parts), *finding_lines(findings, most=5), "", sep="\n")
    if unusable := [finding for finding in findings if finding.kind == UNUSABLE]:
        raise DataError(f"{unusable[0].place}: {unusable[0].message} No config was written.")
    if not profile.labels:
        raise DataError("The training data has no intents and no slots.")
    for part in parts:
        if not any(
            (profile.intents and row.intents is not None)
            or (profile.slots and row.slots is not None)
            for row in part.corpus.utterances
        ):
            raise DataError(f"{part.name} has no labels of the kind that the model will learn.")


def _default_encoder(language: str | None, pipelines: list[Pipeline], profile: Profile) -> str:
    language = language or next((each.language for each in pipelines if each.language), None)
    english = profile.mostly_latin if language is None else encoders.is_english(language)
    return encoders.ENGLISH if english else encoders.MULTILINGUAL


def _anywhere(source: str) -> str:
    named = source.startswith(benchmarks.SCHEME)
    return source if named else str(Path(source).expanduser().absolute())


def _paths(parts: list[Part]) -> DataPaths:
    train, validation, test = (
        [_anywhere(part.name) for part in parts if part.split == split]
        for split in ("train", "dev", "test")
    )
    if not validation:
        held = [sum(hold_out.held_out(p.corpus.utterances)) for p in parts if p.split == "train"]
        pairs = list(zip(train, held, strict=True))
        validation = [f"{name}#{HELD_OUT}" for name, count in pairs if count]
        train = [f"{name}#{NOT_HELD_OUT}" if count else name for name, count in pairs]
        print(
            f"Holding out {counted(sum(held), 'utterance')} for validation."
            if validation
            else "There is too little data to hold any out, so the model will not be calibrated "
            "and will never abstain. Add examples, or give --validation."
        )
    return DataPaths(train, validation, test)
