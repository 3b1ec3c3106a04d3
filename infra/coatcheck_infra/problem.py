"""The one exception that is shown to a person as a sentence, with no traceback."""


class Problem(Exception):
    """Says what is wrong and, where it can, what to do about it."""


class UsageError(Problem):
    """The options of a command do not go together."""
