"""The messages of click's own that lanmu's commands can show.

They stand here so that they reach the catalogue.
"""

from lanmu.base.language import later


def later_plural(singular: str, plural: str) -> str:
    return singular


MESSAGES = (
    later("Usage:"),
    later("Show this message and exit."),
    later("Missing command."),
    later("Missing argument"),
    later("No such option {name!r}."),
    later("No such command {name!r}."),
    later("Invalid value for {param_hint}: {message}"),
    later("Option {name!r} does not take a value."),
    later_plural("Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."),
    later_plural("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    later_plural("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
)
