"""What a user can ask of a check."""

from dataclasses import dataclass

MAX_TIMEOUT = 86_400


@dataclass(frozen=True)
class Options:
    cost: str | None = None
    gradient: str | None = None
    strict: bool = False
    timeout: float = 10
    exercise: int | None = None
    fix: bool = False
    steps: bool = False
    inputs: bool = True  # whether the report has the test's arrays, which take NumPy to receive

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise ValueError(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds.")
        if self.exercise not in (None, 3, 4):
            raise ValueError(f"ex4py checks exercises 3 and 4, not {self.exercise!r}.")
