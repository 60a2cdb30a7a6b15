"""`selector check`."""

from selector.cli.options import ConfigFile, Overrides
from selector.cli.shared import opened, planned


def check(config: ConfigFile, overrides: Overrides = None) -> None:
    """Validate a config and its data, and say what a run would do."""
    plan = planned(*opened(config, overrides))
    from selector.report import terminal

    terminal.say("\n".join(plan.outline()))
    terminal.show_notices(plan.notices)
