"""Whether an example prints what its page shows. Other library versions move last digits and reorder near ties."""

import math
import operator
import re

from selector.config.portfolios import PORTFOLIO_BLEND, PRESETS

WORDS_ALIKE, NUMBERS_ALIKE = 0.7, 0.75  # the shares that must match, in order; a tie can add or drop a sentence
_NUMBER = r"-?\d{1,3}(?:,\d{3})+(?![\d.])|-?\d+(?:\.\d+)?(?:e-\d+)?"
_PROMISE = re.compile(rf"Expect \D+({_NUMBER})\D+most likely ({_NUMBER}) to ({_NUMBER})")


def differences(shown, printed):
    shown, printed = " ".join(shown.split()), " ".join(printed.split())
    checks = {
        "other words": _share_alike(_words(shown), _words(printed), operator.eq) >= WORDS_ALIKE,
        "other numbers": _share_alike(_numbers(shown), _numbers(printed), _is_close) >= NUMBERS_ALIKE,
        "other warnings": _warnings(shown) == _warnings(printed),
        "a promise outside the shown interval": _promises_agree(shown, printed),
    }
    return [difference for difference, holds in checks.items() if not holds]


def _words(text):
    """Without the names of the default candidates, which are nearly tied."""
    return [word for word in re.findall(r"[^\W\d]+", text) if word not in (*PRESETS, PORTFOLIO_BLEND)]


def _numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(_NUMBER, text)]


def _warnings(text):
    return set(re.findall(r"warning \[(\w+)\]", text))


def _is_close(shown, printed):
    return math.isclose(shown, printed, rel_tol=0.15, abs_tol=0.01)


def _promises_agree(shown, printed):
    old, new = ([_numbers(" ".join(found)) for found in _PROMISE.findall(text)] for text in (shown, printed))
    return len(old) == len(new) and all(low <= now[0] <= high for (_, low, high), now in zip(old, new, strict=True))


def _share_alike(shown, printed, matches):
    """The longest common subsequence, as a share of the longer of the two."""
    lengths = [0] * (len(printed) + 1)
    for old in shown:
        above, lengths = lengths, [0]
        for place, new in enumerate(printed):
            lengths.append(above[place] + 1 if matches(old, new) else max(above[place + 1], lengths[-1]))
    return lengths[-1] / max(len(shown), len(printed)) if shown or printed else 1.0
