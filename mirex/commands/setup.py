"""`--setup`: compile both graphs, and check the shipped parameters on two synthetic clips."""

from pathlib import Path

from mirex.classifier import Classifier
from mirex.cli.messages import say

EXAMPLES = Path(__file__).parent.with_name("examples")


def self_test(extractor: str) -> int:
    say("compiling the network")
    classifier = Classifier(extractor=extractor)
    for expected in ("music", "speech"):
        if (label := classifier.classify(EXAMPLES / f"synthetic-{expected}.ogg").label) != expected:
            say(f"the self-test failed: the {expected} example was labelled {label}")
            return 2
    from network.sgd import SGD

    SGD(classifier.network)
    say(f"ready: the self-test passed, with the {extractor} extractor")
    return 0
