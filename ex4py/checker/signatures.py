"""Guess from their names what a learner's functions and arguments are for."""

import re
from collections.abc import Sequence
from typing import Any

from ex4py.checker.solution import REQUIRED

COURSE_ORDER = ["params", "inputs", "hidden", "labels", "X", "y", "lambda"]

# Names that leave no doubt, and then those that count only for a role that is still free.
CLEAR = {
    "X": r"x(s|train|data|mat|matrix|in|input|bias)?|trainx|datax",
    "y": r"y(s|train|data|mat|matrix|true|labels?|onehot|oh|hot|enc|encoded|vec|k)?|trainy|datay",
    "lambda": r"l[am]+b?d?a?|.*la?mb?da.*|λ",
    "theta1": r"(theta|th|t|w|weights?)(1|one)",
    "theta2": r"(theta|th|t|w|weights?)(2|two)",
    "hidden": r".*hid.*",
    "inputs": r"(n|num|no|number)(of)?(in|inputs?|features?).*"
    r"|in(put)?.*(size|units|dim|nodes|layer)",
    "labels": r"(n|num|no|number)(of)?(labels?|class|out).*"
    r"|(out|label|class).*(size|units|dim|count|num|nodes|layer)",
    "examples": r"m|(n|num|no|m)(of)?(train(ing)?)?(examples|samples|train)",
    "shapes": r".*shapes",
    "sizes": r".*(sizes|layers|dims)|arch.*|topology|structure",
    "params": r"(nn|all|flat|unrolled)?(params?|parameters|thetas?|weights?)",
}
LIKELY = {
    "X": r"x.*|data|features|inputs?|examples|samples|images|.*x",
    "y": r"y.*|labels|targets?|answers|.*onehot.*",
    "lambda": r"l|l[bdm].*|l2.*|reg.*|alpha|learningrate|lr|penalty|.*decay",
    "params": r".*(param|theta|weight|unroll|flat|vec).*|w|p|t",
    "inputs": r"in.*|n|d|s1|n0|ni|nx|features",
    "hidden": r"h|s2|nh",
    "labels": r"k|s3|no|ny|.*(label|class|out).*",
}
FLAG = re.compile(r"(?!.*(no|un|only|check|print|num)).*(reg|grad).*")  # asks for more; gets True

# The exercise's other functions, and what else learners call them.
ALIASES = {
    "sigmoid": r"sigmoid(func(tion)?)?",
    "sigmoidGradient": r"(sigmoid|sig)(grad(ient)?|deriv(ative)?|prime)"
    r"|(d|grad(ient)?|deriv(ative)?)sigmoid",
    "randInitializeWeights": r"rand(om)?init(iali[sz]e)?weights?"
    r"|init(iali[sz]e)?(random)?weights|random(init|weights)",
    "predict": r"(nn)?predict(nn)?",
    "debugInitializeWeights": r"debuginitiali[sz]eweights",
}
COST_NAME = re.compile(r"cost|loss|objective|^[jf]$|^jand")
GRADIENT_NAME = re.compile(r"grad|backprop|backward|retroprop|^dj")
MODE = re.compile(r"j|cost|g|grad\w*|both|all", re.IGNORECASE)  # a word that selects a result
OTHER_NAME = re.compile(r"sigmoid|numer|check|descent|plot|^lr|linear|logistic|^test|approx")


def plain(name: str) -> str:
    return name.lower().replace("_", "")


def course_name(name: str) -> str | None:
    """The course's name for a helper such as `sigmoid_prime`."""
    return next((key for key, names in ALIASES.items() if re.fullmatch(names, plain(name))), None)


def usual_parameters(name: str) -> list[str]:
    """What a function of this name takes, for one whose own list does not say."""
    others = {"predict": ["theta1", "theta2", "X"], "randInitializeWeights": ["L_in", "L_out"]}
    helper = course_name(name)
    return others.get(helper, ["z"]) if helper else COURSE_ORDER


def name_rank(name: str) -> int | None:
    """How likely a function is to be the one to grade, from 0 for most. None if it is not."""
    name = plain(name)
    tests = (
        name.startswith("nncost"),
        "nn" in name,
        "backprop" in name,
        COST_NAME.search(name),
        True,
    )
    if OTHER_NAME.search(name) or not (COST_NAME.search(name) or GRADIENT_NAME.search(name)):
        return None
    return next(rank for rank, passed in enumerate(tests) if passed)


def global_role(name: str, unloaded: bool) -> str | None:
    """The argument that a top-level variable stands in for. If it has no value, guess harder."""
    roles = ["lambda", "hidden", "inputs", "labels", "examples"]
    patterns = [(role, CLEAR[role]) for role in roles + ["X", "y", "sizes", "shapes"] * unloaded]
    patterns += [("inputs", "n"), ("hidden", "h"), ("labels", "k")] * unloaded
    return next((role for role, names in patterns if re.fullmatch(names, plain(name))), None)


def cost_roles(parameters: dict[str, Any]) -> dict[str, str] | None:
    """The role of each argument that a cost or gradient function needs, or None if unclear."""
    roles = assign(parameters, [COURSE_ORDER, ["params", "X", "y", "lambda"]])
    return roles if roles and {"X", "y"} <= set(roles.values()) else None


def assign(parameters: dict[str, Any], orders: Sequence[list[str]]) -> dict[str, str] | None:
    """Give roles by name. Arguments that are left take the roles missing from one of `orders`."""
    roles: dict[str, str] = {}
    for name, default in parameters.items():
        if isinstance(default, bool):
            roles[name] = "flag" if FLAG.fullmatch(plain(name)) else ""
    for table in (CLEAR, LIKELY):
        for role, names in table.items():
            found = (p for p in parameters if p not in roles and re.fullmatch(names, plain(p)))
            if role not in _taken(roles) and (name := next(found, "")):
                roles[name] = role
    left = [
        name for name, default in parameters.items() if name not in roles and default is REQUIRED
    ]
    for order in orders:
        missing = [role for role in order if role not in _taken(roles)]
        if left and len(left) == len(missing):
            roles |= zip(left, missing, strict=True)
            left = []
    roles |= {name: "flag" for name in left if FLAG.fullmatch(plain(name))}
    if not roles.keys() >= set(left) or "params" not in _taken(roles):
        return None
    return {name: roles[name] for name in parameters if roles.get(name)}


def _taken(roles: dict[str, str]) -> set[str]:
    taken = set(roles.values())
    return taken | ({"params"} if {"theta1", "theta2"} <= taken else set())
