"""The `musicspeech` command. Each branch imports only what it needs, to start quickly."""

import os
import signal
import sys
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from mirex.cli import arguments
from mirex.cli import process
from mirex.cli.messages import UsageError, say


def _dispatch(args: Namespace) -> int:
    from features.cqt.extractors import choose_extractor

    extractor = choose_extractor(args.extractor)
    if args.command == "--setup":
        from mirex.commands.setup import self_test

        return self_test(extractor)
    if args.command == "label":
        from mirex.commands.label import label

        return label(args.path, args.format, args.params, args.plot, args.threads, extractor)
    if args.command == "segment":
        from mirex.commands.label import segment

        return segment(args.audio, Path(args.out), args.format, args.params, args.plot, extractor)
    if args.command == "evaluate":
        from mirex.evaluation.run import evaluate

        systems = args.systems or [args.mode]
        options = args.folds, args.seed, args.threads, extractor
        return evaluate(args.list_or_folder, args.out, systems, *options)
    if args.command == "pretrain":
        from mirex.training.pretraining import pretrain

        settings = args.steps, args.seed, args.transformed, args.threads, extractor
        return pretrain(args.list_or_folder, args.out, *settings)

    from mirex.contest.protocol import Submission

    submission = Submission(Path(args.scratch), args.threads, extractor)
    if args.command == "-extract":
        submission.extract(args.list)
    elif args.command == "-train":
        submission.train(args.train_list, args.mode, args.seed)
    elif args.command == "-classify":
        submission.classify(args.test_list, Path(args.out))
    else:
        lists = args.train_list, args.test_list
        submission.train_and_classify(*lists, Path(args.out), args.mode, args.seed)
    return int(submission.unreadable)


def _run(args: Namespace) -> int:
    from features.cqt.extractors import ExtractorError
    from features.storage.files import StorageError

    try:
        return _dispatch(args)
    except BrokenPipeError:  # the reader has all it wants
        return 0
    except (UsageError, StorageError, ExtractorError, OSError) as error:
        say(str(error))
        return 2


def _interrupted(*_: object) -> NoReturn:
    os.write(2, b"\nmusicspeech: interrupted\n")
    os._exit(128 + signal.SIGINT)


def main() -> NoReturn:
    """Every write is atomic, so no exit needs to wait for threads or to unload Theano."""
    process.use_utf8()
    args = arguments.parse(sys.argv[1:])
    args.threads = min(args.threads, len(os.sched_getaffinity(0)))
    # Libraries turn a KeyboardInterrupt into other errors. Only `evaluate` needs one,
    # to stop the command that it is running.
    if args.command != "evaluate" and signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupted)
    try:
        process.tune()
        status = _run(args)
    except KeyboardInterrupt:
        _interrupted()
    os._exit(status)
