"""Small test networks, and the roles that their parts can have in a learner's function."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from ex4py.checker.task import Fixed, Probe, Role, Values
from ex4py.core import objective, parameters

LAYERS: Fixed = frozenset({"inputs": 400, "hidden": 25, "labels": 10}.items())
ROLES = {
    "X": Role(
        r"x+(s|train|data|mat|matrix|in|input|bias|vec(tor)?|flat(tened)?)?|(train|data|my|every)x\w*",
        r"x.*|data|features|inputs?|examples?|samples?|images?|.*row|.*x",
    ),
    "y": Role(
        r"y+(s|train|data|mat|matrix|true|labels?|onehot|oh|hot|enc|encoded|vec|k)?|(train|data|my|every)y",
        r"y.*|labels|targets?|answers|.*onehot.*",
    ),
    "lambda": Role(
        r"l[am]+b?d?a?|.*la?mb?da.*|λ",
        r"l|l[abdm].{0,4}|l2.*|reg.*|alpha|beta|learning.*|lr|penalty|.*decay",
    ),
    "theta1": Role(r"(my|initial)?(theta|th|t|w|weights?)(1|one)"),
    "theta2": Role(r"(my|initial)?(theta|th|t|w|weights?)(2|two)"),
    "shape1": Role(r"(theta|th|t|w)?1(size|shape|dims?)|shape1"),
    "shape2": Role(r"(theta|th|t|w)?2(size|shape|dims?)|shape2"),
    "hidden": Role(r".*hid.*", r"h|s2|nh|l2.*", "hidden units"),
    "inputs": Role(
        r"(n|num|no|number)(of)?(in|inputs?|features?).*|in(put)?.*(size|units|dim|nodes|layers?)",
        r"in.*|n|d|s1|n0|ni|nx|l1.*|features",
        "inputs",
    ),
    "labels": Role(
        r"(n|num|no|number)(of)?(lab[el]+s?|class|out).*"
        r"|(out|label|class).*(size|units|dim|count|num|nodes|layers?)",
        r"k|s3|no|ny|l3.*|.*(label|class|out).*",
        "labels",
    ),
    "classes": Role(r"(all|unique)(labels|classes)|(label|class)(list|set)", r"labels|classes"),
    "examples": Role(
        r"m|(n|num|no|m)(of)?(train(ing)?)?(examples|samples|train)", r"n|size", "examples"
    ),
    "shapes": Role(r".*shapes", r".*shape"),
    "sizes": Role(r".*(sizes|layers|dims)|arch.*|topology|structure", r".*(layer|size|struct).*"),
    "params": Role(
        r"(nn|all|flat|unrolled|my|init(ial)?)?(params?|parameters|thetas?|weights?)(all|vec(tor)?|flat(tened)?)?",
        r".*(param|theta|weight|unroll|flat|vec|coef).*|w|p|t|beta",
    ),
    "outputs": Role(r"hx|htheta|hyp.*|a3|al|y(hat|pred.*)|pred.*|output", r"h|a|out.*"),
}


@cache
def networks(fixed: Fixed = frozenset(), hidden: bool = True) -> tuple[Probe, ...]:
    """Three probes, which have the `fixed` sizes.

    Within each, all sizes differ and every class is present. Between them, m and λ differ too, so
    that a wrong factor shows what it is made of. One has ten classes, as the tenth can go wrong.
    """
    made = []
    for seed, (*sizes, lambda_) in enumerate(
        [(6, 4, 3, 11, 1.5), (3, 7, 5, 13, 4.0), (8, 6, 10, 17, 0.7)]
    ):
        usual = dict(zip(("inputs", "hidden", "labels", "examples"), sizes, strict=True))
        n, units, K, m = (int(size) for size in (usual | dict(fixed)).values())
        m += 3 * (K <= m <= K + 1)
        rng, layers = np.random.default_rng(seed), [n, units, K] if hidden else [n, K]
        shapes = zip(layers[1:], layers, strict=False)
        thetas = [
            rng.uniform(-1, 1, (out, 1 + in_)) * min(1.2, 3 / in_**0.5) for out, in_ in shapes
        ]
        y = rng.permutation(np.arange(m) % K + 1)
        made.append(Probe(thetas, rng.uniform(-1, 1.5, (m, n)), y, lambda_))
    return tuple(made[:2] if made[0].is_large else made)


def likely_sizes(words: set[str]) -> Sequence[Fixed]:
    """The sizes that code with these numbers in it may take for granted."""
    course = not words.isdisjoint({"9", "10", "11", "25", "26", "400", "401", "10025"})
    large = not words.isdisjoint({"5000", "4999", "5001"})
    classes = [frozenset({("labels", K)}) for K in range(4, 9) if str(K) in words]
    return [LAYERS] * course + classes + [LAYERS | {("examples", 5000)}] * large


def one_hot(probe: Probe) -> np.ndarray:
    """Y, (K, m). A single output has labels 0 and 1."""
    K = len(probe.thetas[-1])
    return (probe.y == np.arange(1, K + 1)[:, None]).astype(float)


def values(probe: Probe, facts: Values) -> Values:
    """A value for every role, in Octave's conventions."""
    found = _values(probe, is_passed=not facts["roles"].isdisjoint({"params", "theta1"}))
    if "outputs" in facts["roles"]:
        return found | {"outputs": objective.outputs(probe.thetas, probe.X).T}
    return found


@lru_cache(maxsize=32)
def _values(probe: Probe, is_passed: bool) -> Values:
    thetas, sizes = probe.thetas, parameters.layer_sizes(probe.thetas)
    # Weights that are passed are the ones to use, so any that the code loads itself are others.
    saved = [np.cos(7 * theta) * abs(theta).max() for theta in thetas] if is_passed else thetas
    return {
        "thetas": thetas,
        "params": parameters.flatten(thetas) if len(thetas) > 1 else thetas[0],
        "theta1": thetas[0],
        "theta2": thetas[-1],
        "inputs": sizes[0],
        "hidden": sizes[1],
        "labels": sizes[-1],
        "sizes": list(sizes),
        "shapes": [theta.shape for theta in thetas],
        "shape1": thetas[0].shape,
        "shape2": thetas[-1].shape,
        "classes": np.arange(1, sizes[-1] + 1),
        "examples": len(probe.X),
        "X": probe.X,
        "y": probe.y,
        "lambda": probe.lambda_,
        "saved": {"theta1": saved[0], "theta2": saved[-1]},
        "data": {"X": probe.X, "y": probe.y[:, None], "Theta1": saved[0], "Theta2": saved[-1]},
    }


def describe(probe: Probe) -> str:
    sizes = parameters.layer_sizes(probe.thetas)
    model = f"a {'-'.join(map(str, sizes))} network" if len(sizes) > 2 else f"{sizes[0]} features"
    return f"On {model} with {len(probe.X)} examples"
