"""Write the function and command references from the docstrings. Run by `make reference`."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from cyclopts import Argument
from docstring_parser import Docstring, DocstringParam, DocstringReturns, DocstringStyle, parse

import puckvalue as pv
from puckvalue.cli.app import COMMANDS, app

REFERENCE_DIRECTORY = Path(__file__).parent / "reference"
NOTICE = "<!-- Generated from the docstrings by `make reference`. Do not edit. -->"
FUNCTIONS_INTRODUCTION = """\
These are the public names, after `import puckvalue as pv`. Functions return polars frames;
`.to_pandas()` converts one, if pandas and pyarrow are installed. They log their progress to the
`puckvalue` logger at level INFO. Every error that input can cause is a `PuckvalueError`, whose
message names the file, the cause and the remedy."""
COMMANDS_INTRODUCTION = """\
A command that reads a stored run takes its directory as `--out`, or as its first argument:
`puckvalue roster demo TOR`. Results go to standard output, and progress to standard error.
`--format table` rounds numbers and shows money in millions or thousands; `csv` and `json` are
unrounded and unscaled. The exit status is 1 for an error, 2 for a mistyped command and 130 after
Ctrl-C."""


def join_lines(text: str | None) -> str:
    return " ".join((text or "").split())


def render_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table, or an empty string if `rows` is empty."""
    lines = [" | ".join(join_lines(cell).replace("|", r"\|") for cell in row) for row in rows]
    header_lines = [" | ".join(headers), " | ".join("---" for _ in headers)]
    return "\n".join(f"| {line} |" for line in header_lines + lines) if lines else ""


def render_index(names: Iterable[str]) -> str:
    return ", ".join(f"[`{name}`](#{name.lower().replace('.', '')})" for name in names)


def render_signature(name: str, function: Callable[..., object]) -> str:
    """Return the call signature, without annotations and `self`."""
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return f"```text\n{name}{inspect.Signature(parameters).format(max_width=80)}\n```"


def parse_docstring(value: object) -> Docstring:
    return parse(inspect.getdoc(value) or "", DocstringStyle.NUMPYDOC)


def render_description(docstring: Docstring) -> str:
    separator = "\n\n" if docstring.blank_after_short_description else "\n"
    return separator.join(filter(None, [docstring.short_description, docstring.long_description]))


def render_sections(docstring: Docstring) -> Iterator[str]:
    """Yield the parameter and attribute tables, then a paragraph for each other entry."""
    for kind, header in (("param", "Parameter"), ("attribute", "Attribute")):
        yield render_table(
            (header, "Type", "Description"),
            (
                (f"`{entry.arg_name}`", entry.type_name or "", entry.description or "")
                for entry in docstring.params
                if entry.args[0] == kind
            ),
        )
    for entry in docstring.meta:
        if not isinstance(entry, DocstringParam):
            type_name = getattr(entry, "type_name", None)
            if isinstance(entry, DocstringReturns) and entry.return_name:
                type_name = f"{entry.return_name}: {type_name}"
            label = f"**{entry.args[0].capitalize()}**" + (f" `{type_name}`" if type_name else "")
            yield f"{label}: {join_lines(entry.description)}" if entry.description else label


def get_members(value: object) -> dict[str, object]:
    """Return a module's exports, or the public methods and properties of a class."""
    if inspect.ismodule(value):
        return {name: getattr(value, name) for name in value.__all__}
    if not inspect.isclass(value):
        return {}
    return {
        name: getattr(value, name)
        for base in value.__mro__
        if base.__module__.startswith("puckvalue.")
        for name, member in vars(base).items()
        if not name.startswith("_")
        and (
            inspect.isfunction(member)
            or isinstance(member, classmethod | property | cached_property)
        )
    }


def render_object(name: str, value: object, heading_level: int = 2) -> Iterator[str]:
    yield f"{'#' * heading_level} `{name}`"
    if isinstance(value, tuple):
        yield f"`{value}`"
        return
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield render_signature(name, value)
    docstring = parse_docstring(value)
    yield render_description(docstring)
    yield from render_sections(docstring)
    for member_name, member in get_members(value).items():
        yield from render_object(f"{name}.{member_name}", member, heading_level + 1)


def describe_argument(argument: Argument) -> tuple[str, str, str]:
    """Return the names, default and description of a command-line argument."""
    field = argument.field_info
    names = [
        name for name in argument.names if name.startswith("-") and name not in argument.negatives
    ]
    if field.is_positional:
        names.insert(0, field.name.upper())
    description = argument.parameter.help or ""
    if choices := argument.get_choices():
        description += " One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
    default = "required" if argument.required else ""
    if field.default is not field.empty and field.default not in (None, ()):
        default = f"`{field.default}`"
    return ", ".join(f"`{name}`" for name in names), default, description


def render_command(name: str) -> Iterator[str]:
    arguments = app[name].assemble_argument_collection(parse_docstring=True)
    yield f"## `{name}`"
    yield render_description(parse_docstring(COMMANDS[name]))
    yield render_table(
        ("Argument", "Default", "Description"),
        (describe_argument(argument) for argument in arguments if argument.show),
    )


def render_pages() -> dict[Path, str]:
    """Return the text of each generated page, by path."""
    blocks_by_title = {
        "Functions": [
            FUNCTIONS_INTRODUCTION,
            render_index(pv.__all__),
            *[*render_object(name, getattr(pv, name)) for name in pv.__all__],
        ],
        "Commands": [
            COMMANDS_INTRODUCTION,
            render_index(COMMANDS),
            *[*render_command(name) for name in COMMANDS],
        ],
    }
    return {
        REFERENCE_DIRECTORY / f"{title.lower()}.md": (
            "\n\n".join(filter(None, [f"# {title}", NOTICE, *blocks])) + "\n"
        )
        for title, blocks in blocks_by_title.items()
    }


if __name__ == "__main__":
    for path, text in render_pages().items():
        path.write_text(text)
