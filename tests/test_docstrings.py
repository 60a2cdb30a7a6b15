"""Everything public says what it takes and what it gives, and has an example that runs."""

import doctest
import inspect
import re
from functools import cached_property

import pytest

import selector
from tests.support import ROOT

REFERENCE = (ROOT / "docs" / "reference" / "python.md").read_text(encoding="utf-8")


def members_of(name):
    """A class whose other methods serve only the package lists its public ones in the reference."""
    owner = getattr(selector, name)
    if listed := re.search(rf"::: selector\.{name}\n +options:\n +members: \[(.*)\]", REFERENCE):
        names = re.findall(r"\w+", listed[1])
    else:
        names = [each for each in vars(owner) if not each.startswith("_") and not each.endswith("_request")]
    return [function_of(vars(owner)[each]) for each in names]


def function_of(member):
    if isinstance(member, cached_property):
        return member.func
    return member.fget if isinstance(member, property) else member


def section(documented, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w+\n-+\n|\Z)", inspect.getdoc(documented), re.DOTALL | re.MULTILINE)
    return found[1] if found else ""


def parameters_of(documented):
    if documented in (selector.Result, selector.Model, selector.Document, selector.RunError):
        return []  # only the package makes these
    return [name for name in inspect.signature(documented).parameters if name != "self"]


@pytest.mark.parametrize("name", selector.__all__)
def test_docstrings_are_whole_and_their_examples_run(name, tmp_path, monkeypatch):
    assert f"::: selector.{name}\n" in REFERENCE
    everything = [getattr(selector, name), *members_of(name)]
    for each in everything:
        assert re.findall(r"^\**(\w+)", section(each, "Parameters"), re.MULTILINE) == parameters_of(each), each
        assert inspect.isclass(each) or section(each, "Returns"), each
        assert ">>>" in section(each, "Examples"), each

    monkeypatch.chdir(tmp_path)
    examples = "\n\n".join(section(each, "Examples") for each in everything)  # members continue their class's
    test = doctest.DocTestParser().get_doctest(examples, {}, name, None, 0)
    assert doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(test).failed == 0
