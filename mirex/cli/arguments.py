"""The command line."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from mirex import __version__

MODE_VARIABLE = "MUSICSPEECH_TRAINING"
MODES = ("fine-tune", "pretrained", "from-scratch")
PRETRAIN_STEPS = 28_000

# The operands and the summary of each command.
COMMANDS = {
    "-extract": ("SCRATCH LIST", "store the features of a list's files"),
    "-train": ("SCRATCH TRAIN_LIST", "fine-tune on lines of path<TAB>m|s"),
    "-classify": ("SCRATCH TEST_LIST OUT", "write lines of path<TAB>label"),
    "-TrainAndClassify": ("SCRATCH TRAIN_LIST TEST_LIST OUT", "both, for one fold"),
    "--setup": ("", "install, compile and self-test"),
    "label": ("PATH...", "label files and folders"),
    "segment": ("AUDIO OUT", "write a timeline; OUT may be -"),
    "evaluate": ("LIST_OR_FOLDER", "cross-validate as the contest does"),
    "pretrain": ("LIST_OR_FOLDER", "train new parameters"),
}
TRAINERS = ("-train", "-TrainAndClassify")


def _whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**32):
            raise argparse.ArgumentTypeError(f"expected a whole number from {least}, got {text!r}")
        return int(text)

    return parse


def _common(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-numThreads",
        dest="threads",
        metavar="N",
        type=_whole_number(1),
        default=1,
        help="cores to use (default 1)",
    )
    add(
        "--extractor",
        choices=("auto", "yaafe", "numpy"),
        default="auto",
        help="auto: yaafelib where it is installed",
    )


def _overview() -> argparse.ArgumentParser:
    lines = [f"  {f'{name} {operands}':52}{text}" for name, (operands, text) in COMMANDS.items()]
    parser = argparse.ArgumentParser(
        "musicspeech",
        "%(prog)s [-numThreads N] COMMAND ...",
        "Tells music from speech.\n\ncommands:\n" + "\n".join(lines),
        "COMMAND --help gives its options. Exit status: 0 done; 1 some file was unreadable,\n"
        "and the others are done; 2 a wrong call, or an unusable list or folder.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    _common(parser)
    return parser


def _parser(command: str) -> argparse.ArgumentParser:
    operands, summary = COMMANDS[command]
    parser = argparse.ArgumentParser(
        f"musicspeech {command}", description=summary, allow_abbrev=False
    )
    add = parser.add_argument
    _common(parser)
    for operand in operands.split():
        name = operand.removesuffix("...")
        add(name.lower(), metavar=name, nargs="+" if name != operand else None)
    if command in (*TRAINERS, "evaluate", "pretrain"):
        add("--seed", type=_whole_number(0), default=0, help="of all random choices (default 0)")
    if command in TRAINERS:
        modes = parser.add_mutually_exclusive_group()
        helps = (
            f"the default, unless {MODE_VARIABLE} names another",
            "check the list, train nothing",
            "learn from the list alone",
        )
        for mode, text in zip(MODES, helps, strict=True):
            modes.add_argument(
                f"--{mode}", dest="mode", action="store_const", const=mode, help=text
            )
    if command in ("label", "segment"):
        add("--params", type=Path, metavar="FILE", help="parameters from pretrain or -train")
        add("--plot", type=Path, metavar="FILE", help="draw the recording (.png, .svg or .pdf)")
    if command == "label":
        add("--format", choices=("tsv", "jsonl"), default="tsv")
        add(
            "--json",
            "--jsonl",
            dest="format",
            action="store_const",
            const="jsonl",
            help="--format jsonl",
        )
    if command == "segment":
        add(
            "--format",
            choices=("2018", "2015"),
            default="2018",
            help="onset, offset, music|speech (2018) or onset, duration, m|s (2015)",
        )
    if command == "evaluate":
        add("--out", type=Path, metavar="DIR", required=True, help="for the results and the report")
        add("--folds", type=_whole_number(2), default=3, help="default 3")
        add(
            "--system",
            action="append",
            dest="systems",
            metavar="SYSTEM",
            help=f"{', '.join(MODES)} or NAME=COMMAND; repeat it to compare",
        )
    if command == "pretrain":
        add("--out", type=Path, metavar="PARAMS", required=True, help="the parameter file to write")
        add(
            "--steps",
            type=_whole_number(1),
            help=f"mini-batches (default: by the amount of audio, up to {PRETRAIN_STEPS})",
        )
        add(
            "--no-transformations",
            dest="transformed",
            action="store_false",
            help="train on the audio as it is",
        )
    return parser


def parse(argv: list[str]) -> argparse.Namespace:
    """argparse has no subcommands that start with a dash, so the command is found first."""
    command = next((word for word in argv if word in COMMANDS), None)
    if command is None:
        overview = _overview()
        overview.parse_args(argv)
        overview.exit(2, overview.format_help())
    rest = list(argv)
    rest.remove(command)
    parser = _parser(command)
    args = parser.parse_intermixed_args(rest) if "--" not in rest else parser.parse_args(rest)
    args.command = command
    if "" in vars(args).values():
        parser.error("an argument is empty")
    if command in (*TRAINERS, "evaluate") and not getattr(args, "mode", None):
        args.mode = os.environ.get(MODE_VARIABLE) or MODES[0]
        if args.mode not in MODES:
            parser.error(f"{MODE_VARIABLE} is {args.mode!r}; expected one of {', '.join(MODES)}")
    return args
