"""The paths in a run's directory that the layers below `storage` also need."""

MANIFEST_NAME = "run.json"
STATE_DIRECTORY = "state"


def format_state_directory(stage_name: str) -> str:
    """Return the directory of the tables that a stage carries from one season to the next."""
    return f"{STATE_DIRECTORY}/{stage_name}"
