"""results.json and model.json of version 1, in today's shape. They keep their version number."""

from selector.core.actions import REVIEW, TRUE_CLASS, Actions
from selector.core.documents import Json, as_json
from selector.core.formulas import times_column


def upgrade_results(old: Json) -> Json:
    report = old["config"].get("report") or {}
    config, validation = old["config"], old["config"]["validation"]
    paths = (config["data"].get("path"), validation.get("holdout"))
    return old | {
        "yardstick": min(old["baselines"], key=lambda each: each["cost"]),
        "split": {role: validation.get(role) for role in ("group", "time", "fold")},
        "returning": None,
        "inputs": [path for path in paths if isinstance(path, str)],
        "actions": list(old["costs"]["matrix"][old["classes"][0]]),
        "unit": report.get("unit"),
        "period": old["period"] and old["period"] | {"per": report.get("per")},
        "data": old["data"] | {"repeats": validation["repeats"]},
    }


def upgrade_model(old: Json) -> Json:
    actions = Actions.of_classes([str(label) for label in old["labels"]])
    if len(old["fixed_costs"][0]) > len(old["labels"]):
        actions = actions.adding(REVIEW, TRUE_CLASS)
    share = old["goal"]["prevalence"]
    without_blanks = {each["name"] for each in old["profiles"] if each["shares"][-1] == 0}
    return old | {
        "columns": [each | {"had_blanks": each["name"] not in without_blanks} for each in old["columns"]],
        "actions": as_json(actions),
        "cost_formulas": [
            each
            | {"text": times_column(each["times"], each["column"]), "known": each["column"] not in old["scoring_only"]}
            for each in old["cost_columns"]
        ],
        "prevalence": None if share is None else [1 - share, share],
    }
