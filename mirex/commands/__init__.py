"""One module for each command, with its NAME, OPERANDS, `add_arguments` and `run`.

Its docstring is its summary. It imports what is slow inside `run`, so that --help is quick.
"""

from mirex.commands import (
    classify,
    evaluate,
    extract,
    label,
    pretrain,
    score,
    segment,
    setup,
    train,
    train_and_classify,
)

COMMANDS = {
    command.NAME: command
    for command in (
        *(extract, train, classify, train_and_classify, setup),
        *(label, segment, score, evaluate, pretrain),
    )
}
