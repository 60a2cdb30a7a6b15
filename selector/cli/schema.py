"""`selector schema`."""


def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from selector.config.schema import Config
    from selector.report import terminal

    terminal.show_json(Config.model_json_schema())
