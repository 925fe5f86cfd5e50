"""The library's messages name the command's flags. This respells them for a caller in Python."""

import re

# What is more than one flag and its value.
_PHRASES = {
    "give a table with --data FILE, or an array for each column with --data NAME=FILE.npy": (
        "give data=, which is a table's path or a dict of arrays"
    ),
    "the minimize or solve command": "scree.minimize or scree.solve",
    "--weights or --init": "weights=",
    "'scree train'": "Model.train",
    "'scree predict'": "Model.predict",
    "'scree compile'": "Problem.emit",
    "'scree inspect'": "scree.inspect",
    "`scree devices`": "scree.devices()",
    "the flag ": "the keyword ",
}
_RENAMED = {"-D": "define", "--param": "params", "-o": "output", "--init": "weights"}
_SWITCHES = ("drop-junk", "hessian", "log", "resume")
_WORDS = {
    "precision": "f32|f64",
    "math": "f32|tf32|bf16",
    "method": "auto|bfgs|lm|momentum|nesterov|adam",
    "optimizer": "sgd|momentum|adam|hessian-free",
    "pretrain": "rbm",
    "decimal": "[.,]",
    "device": "cpu|gpu|all",
}
_OTHERS = (
    "batch by curvature-batch data epochs loss lr momentum rbm-batch rbm-k rbm-lr rbm-steps seed "
    "start-in starts steps target time tol top val-x val-y weights x y"
)
_FLAGS = (*_RENAMED, *(f"--{name}" for name in (*_SWITCHES, *_WORDS, *_OTHERS.split())))

# The user's own text is an indented line of the source, or stands in quotes.
_PIECE = re.compile(
    "|".join(
        [
            *map(re.escape, _PHRASES),
            r"^    .*",
            r"(?<!\w)'[^'\n]*'",
            rf"(?<![^\s`(])(?P<flag>{'|'.join(_FLAGS)})(?![\w/-]|\.\w)"
            r"(?: (?P<value>\"[^\"\n]*\"|[\w-]+|[.,](?=`)))?",
        ]
    ),
    re.MULTILINE,
)


def _respell(piece: re.Match[str]) -> str:
    flag, value = piece["flag"], piece["value"]
    if not flag:
        return _PHRASES.get(piece[0], piece[0])
    name = flag.lstrip("-")
    keyword = _RENAMED.get(flag, name.replace("-", "_"))
    if value and name in _WORDS and re.fullmatch(_WORDS[name], value):
        return f'{keyword}="{value}"'
    if value and (value.isdigit() or value.startswith('"')):
        return f"{keyword}={value}"
    rest = f" {value}" if value else ""
    if flag == "-D" and piece.string.startswith(("=", ":"), piece.end()):
        return f"define{rest}"  # which the const's name follows
    return f"{keyword}={'True' * (name in _SWITCHES)}{rest}"


def with_keywords(text: str) -> str:
    return _PIECE.sub(_respell, text)
