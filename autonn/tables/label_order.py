"""The order in which people expect to see labels. No model depends on it."""

import re
from collections.abc import Sequence

SCALES = [
    "none/very low/low/mild/medium/mid/moderate/average/normal/high/severe/very high",
    "very poor/very bad/poor/bad/fair/average/typical/good/very good/excellent",
    "xs/s/small/m/medium/l/large/xl/xxl",
    "never/rarely/seldom/sometimes/occasionally/often/usually/always",
    "strongly disagree/disagree/neutral/agree/strongly agree",
    "i/ii/iii/iv/v/vi/vii/viii/ix/x",
    "spring/summer/autumn/fall/winter",
    "monday/mon/tuesday/tue/wednesday/wed/thursday/thu/friday/fri/saturday/sat/sunday/sun",
    "january/jan/february/feb/march/mar/april/apr/may/june/jun/july/jul/august/aug/september/sep/"
    "october/oct/november/nov/december/dec",
]
BELOW = ("<", "≤", "under", "less than", "below", "up to")


def in_order(labels: Sequence[str], declared: Sequence[str] = ()) -> list[str]:
    """As the table declares them, or along a scale of words, or else by the numbers in them.

    >>> in_order(["High", "Low", "Medium"]), in_order(["10-19", "5-9", "20+", "<5"])
    (['Low', 'Medium', 'High'], ['<5', '5-9', '10-19', '20+'])
    """
    words = {label: label.lower().replace("_", " ") for label in labels}
    if set(labels) <= set(declared):
        return sorted(labels, key=declared.index)
    for scale in (each.split("/") for each in SCALES):
        if set(words.values()) <= set(scale):
            return sorted(labels, key=lambda label: scale.index(words[label]))

    def by_numbers(label: str) -> tuple[list[float], bool, str]:
        numbers = re.findall(r"(?:^-)?\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", label))
        return list(map(float, numbers[:1])), not words[label].startswith(BELOW), label

    return sorted(labels, key=by_numbers)
