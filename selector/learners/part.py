"""One estimator or step: a class or an object, and the parameters to give it."""

import hashlib
import inspect
from dataclasses import dataclass, replace
from typing import Any

from selector.core.documents import Params
from selector.core.errors import InputError, Key, suggestion
from selector.learners.catalogue import HIDDEN_DEFAULTS
from selector.learners.parameters import as_demanded, effective_name, is_lightgbm, lightgbm_names, rival_names
from selector.learners.user_code import trace


@dataclass(frozen=True)
class Part:
    source: Any
    params: Params

    @property
    def kind(self) -> type:
        return self.source if isinstance(self.source, type) else type(self.source)

    def with_params(self, params: Params) -> "Part":
        """These displace any earlier ones for the same setting."""
        displaced = {rival for name in params for rival in rival_names(self.kind, name)}
        kept = {name: value for name, value in self.params.items() if name not in displaced}
        return replace(self, params=kept | {effective_name(self.kind, name): value for name, value in params.items()})

    def defaults(self) -> Params:
        """Each parameter's value when the config says nothing."""
        if not isinstance(self.source, type):
            found = self.source.get_params() if hasattr(self.source, "get_params") else {}
        else:
            named = inspect.signature(self.source).parameters.values()
            found = {
                each.name: each.default for each in named if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
            }
        if self._is_logistic:
            strength = 1 / found["alpha"] if "alpha" in found else found["C"]
            found |= {"C": strength, "alpha": 1 / strength}
        return found

    def value(self, name: str) -> Any:
        found = (self.defaults() | self.params).get(effective_name(self.kind, name))
        return HIDDEN_DEFAULTS.get(self.kind.__name__, {}).get(name) if found is None else found

    @property
    def _is_logistic(self) -> bool:
        return self.kind.__name__ == "LogisticRegression" and self.kind.__module__.startswith("sklearn.")

    def check_names(self, names: dict[str, Key]) -> None:
        known = set(self.defaults())
        package = self.kind.__module__.partition(".")[0]
        if is_lightgbm(self.kind):
            known.update(lightgbm_names())
        elif package == "xgboost":
            known.update(self.kind().get_params())
        elif any(each.kind is each.VAR_KEYWORD for each in inspect.signature(self.kind).parameters.values()):
            return
        spelled: dict[str, str] = {}
        for name, key in names.items():
            if (other := spelled.setdefault(effective_name(self.kind, name), name)) != name:
                raise InputError(f"{other!r} and {name!r} are two names for one parameter. Keep one.", key)
            if name not in known:
                raise InputError(
                    f"{self.kind.__name__} has no parameter {name!r}. {suggestion(name, sorted(known))}", key
                )

    def build(self, seed: int) -> Any:
        """A fresh estimator, with every seed that was left unset now set."""
        defaults = self.defaults()
        params = {name: as_demanded(self.kind, name, value, defaults.get(name)) for name, value in self.params.items()}
        if self._is_logistic:
            # scikit-learn 1.10 replaced C by alpha = 1 / C. A config may use either, on any version.
            new = "alpha" in inspect.signature(self.kind).parameters
            spelled, other = ("alpha", "C") if new else ("C", "alpha")
            if other in params:
                strength = params.pop(other)
                params[spelled] = 1 / strength if isinstance(strength, int | float) and strength else strength
        if isinstance(self.source, type):
            built = self.source(**params)
        else:
            from sklearn.base import clone

            built = clone(self.source, safe=False)
            built = built.set_params(**params) if params else built
        if hasattr(built, "get_params"):
            current = {"random_state": None} if "random_state" in defaults else {}
            current |= built.get_params()
            unset = [name for name, value in current.items() if name.endswith("random_state") and value is None]
            if unset and "random_seed" not in current:
                built.set_params(**dict.fromkeys(unset, seed))
        return built

    def fingerprint(self) -> str:
        """Equal for equal settings, whether a default is spelled out or not."""
        defaults = self.defaults()
        changed = {
            name: _canonical(value)
            for name, value in sorted(self.params.items())
            if name not in defaults or _canonical(value) != _canonical(defaults[name])
        }
        return _canonical(self.source) + repr(changed)


def _canonical(value: Any) -> str:
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_canonical, value))}]"
    if isinstance(value, dict):
        return repr(sorted((_canonical(key), _canonical(item)) for key, item in value.items()))
    if hasattr(value, "get_params") and not isinstance(value, type) and not hasattr(value, "__sklearn_is_fitted__"):
        return _canonical([type(value), vars(value)])
    return hashlib.sha256(trace(value)[0]).hexdigest()
