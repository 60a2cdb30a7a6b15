"""The fitted candidates of a plan, checked against its data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from selector.config.candidates import Candidate
from selector.config.schema import Config
from selector.core import limits
from selector.core.errors import InputError, listing
from selector.core.notices import Note, Notice
from selector.data.dataset import Dataset
from selector.data.feature_choice import UNASKED
from selector.decision.methods import method_for
from selector.learners.catalogue import missing_extra
from selector.learners.encoder_fitting import widest
from selector.learners.encoding import Encoding
from selector.learners.monotone import why_not_monotone
from selector.learners.recipe import Recipe, Space, build_recipe, for_columns, weight_parameter
from selector.learners.user_code import local_modules

Recipes = dict[str, tuple[Recipe, Space]]


def build_recipes(config: Config, dataset: Dataset, folders: Sequence[Path]) -> tuple[Recipes, dict[str, str]]:
    """Those to fit, and why each of the others is set aside. `folders` may hold the user's own modules."""
    recipes, lacking = {}, {}
    for name, candidate in config.lineup.items():
        outside = dataset.outside[name][0] if name in dataset.outside else None
        method_for(name, config, dataset.problem, outside)  # refuses a tuner that does not suit the problem
        if name not in config.listed and name not in config.needed and (extra := missing_extra(name)):
            lacking[name] = f"it needs `pip install {extra}`"
        elif candidate.kind == "model":
            recipes[name] = _recipe(name, candidate, dataset, folders)
    set_aside = _not_monotone(recipes) if dataset.features.has_directions else {}
    recipes = {name: each for name, each in recipes.items() if name not in set_aside}
    if set_aside and (not recipes or config.ship in set_aside):
        name = config.ship if config.ship in set_aside else next(iter(set_aside))
        raise InputError(f"{name} is {set_aside[str(name)]}. Use logistic or a tree model.", ("data", "monotone"))
    return recipes, set_aside | lacking


def own_modules(recipes: Iterable[Recipe]) -> dict[str, Path]:
    modules = sorted({module for recipe in recipes for module in recipe.modules})
    return {name: file for module in modules for name, file in local_modules(module).items()}


def _recipe(name: str, candidate: Candidate, dataset: Dataset, folders: Sequence[Path]) -> tuple[Recipe, Space]:
    recipe, space = build_recipe(name, candidate, dataset.classes, *folders)
    features = dataset.features
    if features.sparse is None and not (features.used if recipe.encoding else features.columns):
        raise InputError(
            f"no feature is left to learn from; left out: {listing(dataset.left_out) or 'none'}. Put a column back "
            "with `data.keep`, or rank only `scores` and `labels`.",
            ("data",),
        )
    if features.sparse is not None and recipe.encoding is None:  # there is no DataFrame; it takes the matrix as it is
        recipe = replace(recipe, encoding=Encoding("none", impute=False))
    unasked = [column for column, reason in dataset.left_out.items() if reason in UNASKED]
    recipe = for_columns(recipe, space, features, unasked, ("candidates", name))
    width = widest(features, recipe.encoding, dataset.problem.classes) if recipe.encoding else 0
    if width > limits.ENCODED_WIDTH or width * len(dataset) > limits.ENCODED_CELLS:
        raise InputError(
            f"the features encode to {width:,} columns of {len(dataset):,} rows, over the limit of "
            f"{limits.ENCODED_WIDTH:,} columns or {limits.ENCODED_CELLS:,} cells. Drop some columns.",
            ("candidates", name),
        )
    return recipe, space


def _not_monotone(recipes: Recipes) -> dict[str, str]:
    reasons = {name: why_not_monotone(recipe) for name, (recipe, _) in recipes.items()}
    return {name: f"set aside, since it cannot be monotone: {why}" for name, why in reasons.items() if why}


def unweighted_notes(recipes: Recipes, dataset: Dataset) -> list[Notice]:
    if dataset.rows.weights is None:
        return []
    names = [name for name, (recipe, _) in recipes.items() if weight_parameter(recipe.parts[-1].source) is None]
    message = f"{listing(names)} cannot be fitted with row weights. Its calibration, rule and figures do use them."
    return [Note("unweighted_fit", message)] if names else []
