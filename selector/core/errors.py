"""The errors users see, and the helpers that word them."""

from collections.abc import Iterable
from difflib import get_close_matches

from selector.core.passwords import without_passwords

Key = tuple[str | int, ...]


class InputError(ValueError):
    """The input is wrong: a config, a table or an argument. It is a `ValueError`.

    Parameters
    ----------
    message : str
        What is wrong, and how to fix it. Any password in a URL is hidden.
    key : tuple, optional
        The config entry at fault, while the message does not yet name it.

    Examples
    --------
    >>> import selector
    >>> try:
    ...     selector.run({"cost": {}})
    ... except selector.InputError as error:
    ...     print(error)
    config: cost: unknown key 'cost'. Did you mean 'costs'?
    """

    def __init__(self, message: str, key: Key = ()) -> None:
        super().__init__(without_passwords(message))
        self.key = key


class RunError(RuntimeError):
    """The input was fine, but the job could not be finished. It is a `RuntimeError`.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.naive_bayes import MultinomialNB  # it refuses negative numbers
    >>> X, y = make_classification(random_state=0)
    >>> try:
    ...     selector.CostSelector(candidates=[MultinomialNB()]).fit(X, y)
    ... except selector.RunError as error:
    ...     print(error)
    every candidate failed...
    """


class SelectorWarning(UserWarning):
    """How a warning that the command would print reaches a caller in Python. It is a `UserWarning`.

    Parameters
    ----------
    message : str
        What was found.
    code : str, optional
        The kind of warning, such as `"drift"`. It is kept as the attribute `code`.

    Examples
    --------
    >>> import warnings
    >>> import selector
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always", selector.SelectorWarning)
    ...     figures = selector.confusion_metrics(["Bad", "bad", "good"], ["bad", "bad", "good"], positive="bad")
    >>> caught[0].message.code
    'merged_spellings'
    """

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def listing(names: Iterable[object], most: int = 12) -> str:
    quoted = [repr(str(name)[:60]) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """The likely spelling of `name`, or else what there is to choose from."""
    by_lowercase = {option.lower(): option for option in known}
    if close := get_close_matches(name.lower(), by_lowercase, n=1):
        return f"Did you mean {by_lowercase[close[0]]!r}?"
    return f"Choose from {listing(by_lowercase.values(), 20)}." if by_lowercase else "There are none."


def describe(error: BaseException) -> str:
    """Someone else's exception as one bounded line."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]
