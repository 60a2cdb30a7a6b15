"""The whole config, and the rules that tie its sections together."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from selector.config.candidates import Candidate, CandidateOrSwitch, Threshold
from selector.config.constraints import Constraints, bounds_of
from selector.config.costs import CostsConfig
from selector.config.fields import Name, Names, OpenShare, Positive, Section, Whole, single_or_list
from selector.config.portfolios import PORTFOLIO_BLEND, PORTFOLIOS, PRESETS, Effort
from selector.core import limits
from selector.core.constraints import KINDS
from selector.core.errors import InputError, Key, suggestion
from selector.core.query import URL
from selector.core.text_files import known_encoding

NO_SPLIT = "none"
Kind = Literal["number", "category", "exact", "date", "text"]
Decimal = Literal[".", ","]
DateOrder = Literal["day_first", "month_first", "year_first"]
Paths = Annotated[
    Annotated[str, Tag("<single>")] | Annotated[tuple[str, ...], Tag("<list>")], Discriminator(single_or_list)
]
Header = Annotated[
    Annotated[bool, Tag("<single>")] | Annotated[tuple[Name, ...], Field(min_length=1), Tag("<list>")],
    Discriminator(single_or_list),
]


class Sql(Section):
    url: str = Field(repr=False)
    """A SQLAlchemy URL. `${NAME}` in it is read from the environment."""
    query: str
    """The SELECT statement that gives the rows."""


class Data(Section):
    path: Paths | None = None
    """A file, a folder, a pattern such as `parts/*.csv`, or a list of these, relative to the config file."""
    sql: Sql | None = None
    """A database to read instead of `path`."""
    target: Name
    """The column that holds the labels."""
    positive: Name | None = None
    """With two classes, the one to flag. It may be left out only for 0/1 and true/false labels."""
    drop: Names = ()
    """Columns that are not to be features."""
    keep: Names = ()
    """Columns to use as features although they would be left out, as ids and leaks are."""
    types: dict[Name, Kind] = {}
    """`{column: type}`, to overrule the type that selector infers. The types are `number`, `category`, `date`, `text`
    and `exact`, which is a category in which case matters."""
    missing: Names = ()
    """Further words or numbers that mean 'no value', in every column and in the target."""
    decimal: Decimal | None = None
    """The decimal mark, where the file leaves it open."""
    dates: DateOrder | None = None
    """The order of the parts of a date, where the file leaves it open."""
    sheet: Name | None = None
    """The sheet of a spreadsheet, where several hold the target."""
    header: Header | None = None
    """For a file with no header, `false` or a list of names. `true` insists on a header whose names look like data."""
    encoding: Annotated[str, AfterValidator(known_encoding)] | None = None
    """The encoding of text that is not UTF-8, UTF-16 or Windows-1252, such as `cp1251`."""
    weight: Name | None = None
    """A column of row weights: a row of weight 3 counts as three rows."""
    monotone: dict[Name, Literal["increasing", "decreasing"]] = {}
    """`{column: increasing or decreasing}`: the only way in which the positive class's probability may move as the
    column rises."""
    labels: dict[Name, Name] = {}
    """`{label as written: class}`, to respell or merge labels. It also applies to a candidate's `labels`, and in
    `evaluate`."""

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path,) if isinstance(self.path, str) else self.path or ()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path and self.sql:
            raise InputError("give either `path` or `sql`, not both.", ("sql",))
        if any(map(URL.match, self.paths)):
            raise InputError(
                "expected a path, found a URL. Download a file first; a database goes under `sql`.", ("path",)
            )
        return self


class Validation(Section):
    folds: Annotated[int, Field(ge=2, le=limits.FOLDS), Whole] = 5
    """The number of folds. They are stratified, so each has about the same share of every class."""
    repeats: Annotated[int, Field(ge=1, le=limits.REPEATS), Whole] = 1
    """How many times the rows are dealt into folds. Counts are then means over the repeats. If you list no candidates,
    small data gets up to 3."""
    seed: Annotated[int, Field(ge=0, lt=2**31), Whole] = 0
    """The seed of the folds and the models."""
    group: Name | None = None
    """A column whose rows are never split if they share a value. `none` overrules a group that selector would
    choose."""
    time: Name | None = None
    """A column of dates, numbers or periods such as `2024-Q3`. Each block of time is judged only by what came before.
    `none` overrules a time that selector would choose."""
    fold: Name | None = None
    """A column that gives your own fold for each row."""
    holdout: (
        Annotated[
            Annotated[OpenShare, Tag("<share>")] | Annotated[str, Tag("<path>")],
            Discriminator(lambda value: "<path>" if isinstance(value, str) else "<share>"),
        ]
        | None
    ) = None
    """A share of the rows (the latest, under `time`), or a file. Only the final model is judged on it, and it never
    affects the ranking."""

    @property
    def named(self) -> dict[str, str]:
        return {key: name for key in ("group", "time", "fold") if (name := getattr(self, key)) is not None}

    @property
    def columns(self) -> dict[str, str]:
        return {key: name for key, name in self.named.items() if name.lower() != NO_SPLIT}

    @model_validator(mode="after")
    def _one_scheme(self) -> Self:
        if len(self.columns) > 1:
            raise InputError(
                f"{' and '.join(self.columns)} each decide the folds on their own. Keep one, or work out your "
                "own split in a `fold` column."
            )
        if self.repeats > 1 and self.columns.keys() & {"time", "fold"}:
            raise InputError(
                f"folds by `{next(iter(self.columns))}` are the same every time. Remove `repeats`.", ("repeats",)
            )
        return self


class Search(Section):
    trials: Annotated[int, Field(ge=1, le=limits.TRIALS), Whole] = 50
    """The number of trials for each candidate that is searched."""
    timeout: Positive | None = None
    """Seconds after which no new trial starts. All searches of a run start together, and share this time."""
    guide: Literal["smoothed", "raw", "log_loss"] = "log_loss"
    """What trials are compared by: `log_loss`, which has the least noise, or the ranking metric, `smoothed` or `raw`,
    with the threshold tuned in each trial."""
    parallel: Annotated[int, Field(ge=1, le=limits.WORKERS), Whole] = 4
    """The trials under way at once. Raise it on a cluster. It changes which points are tried, whereas the number of
    workers does not."""


class Mlflow(Section):
    uri: str | None = Field(default=None, repr=False)
    """The tracking server or database. `${NAME}` in it is read from the environment. If it is left out, MLflow's own
    setting is used."""
    experiment: Name = "selector"
    """The experiment to log to."""


class Report(Section):
    by: Annotated[Names, Field(max_length=limits.SEGMENT_COLUMNS)] = ()
    """Columns by which the stored model's figures are broken down. They need not be features."""
    unit: Name | None = None
    """The unit of the costs, such as `EUR`."""
    volume: Positive | None = None
    """The number of rows that you decide in each period."""
    per: Name | None = None
    """The name of that period, such as `month`."""


class Execution(Section):
    workers: Annotated[int, Field(ge=0, le=limits.WORKERS), Whole] | None = None
    """The number of worker processes, by default one for each core. 0 fits in the calling process, with no protection
    from crashes. An estimator's own `n_jobs` runs in threads."""
    fit_timeout: Positive | None = None
    """Seconds after which one fit is stopped, and its candidate or trial fails."""
    time_limit: Positive | None = None
    """Seconds for the whole run. Candidates that cannot finish are dropped, and searches end early."""
    drop_hopeless: bool | None = None
    """Whether a candidate that is far behind on one large fold is dropped. By default, only the portfolio's are."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then make the fold fits."""

    @model_validator(mode="after")
    def _timeout_needs_workers(self) -> Self:
        if self.workers == 0 and self.fit_timeout:
            raise InputError("a fit in the calling process cannot be stopped. Use 1 or more.", ("workers",))
        return self


class Ranked(Section):
    """What a run and `selector score` have in common."""

    extends: str | None = None
    """Another config, over whose keys these are laid."""
    costs: CostsConfig | None = None
    """What each outcome costs. It may be left out when ranking by anything but cost, and every mistake then costs 1."""
    rank_by: Literal["cost", "f1", "f_beta", "recall", "precision"] = "cost"
    """What the candidates are ranked and tuned by. `recall` and `precision` need a constraint that opposes them, and
    `costs.review` needs `cost`."""
    beta: Annotated[Positive, Field(le=1e6)] | None = None
    """How far F-beta leans towards recall. By default it is the square root of a miss's regret over a false alarm's,
    and 1 with more than two classes."""
    average: Literal["macro", "weighted", "micro"] = "macro"
    """How precision, recall and F are averaged over more than two classes."""

    @model_validator(mode="after")
    def _costs_suit_metric(self) -> Self:
        if self.extends is not None:  # one in the file has been followed and removed
            raise InputError("this key belongs in the file, and cannot be set from outside it.", ("extends",))
        if self.costs is None and self.rank_by == "cost":
            raise InputError(
                "`costs` is missing. Add `costs: {false_negative: 5, false_positive: 1}` with your own figures, "
                "or rank by f1 or f_beta."
            )
        if self.costs and self.costs.review is not None and self.rank_by != "cost":
            raise InputError(
                f"reviewing every row would give a perfect {self.rank_by}. Rank by cost, or remove `review`.",
                ("costs", "review"),
            )
        return self


class Config(Ranked):
    data: Data
    """Where the rows are, and how to read them."""
    candidates: dict[Name, CandidateOrSwitch] = Field(default={}, max_length=limits.CANDIDATES)
    """`{name: candidate}`: what is to be ranked. If it is left out, the default portfolio is. `defaults: true` adds
    that portfolio to your own."""
    effort: Effort = "standard"
    """Which default portfolio is tried."""
    incumbent: Name | None = None
    """The candidate in use today. The headline becomes the saving against it."""
    ship: Name | None = None
    """The candidate to store, whatever the ranking says. By default it is the portfolio's blend unless another is
    clearly better, and without that blend the winner."""
    validation: Validation = Field(default_factory=Validation)
    """How the rows are split for cross-validation."""
    threshold: Threshold = Field(default_factory=Threshold)
    """How the decision rule is found."""
    constraints: Constraints = Field(default_factory=Constraints)
    """Floors, capacities and a budget that the decisions must meet."""
    search: Search = Field(default_factory=Search)
    """The settings of hyperparameter searches."""
    report: Report = Field(default_factory=Report)
    """The units and segments of the report."""
    execution: Execution = Field(default_factory=Execution)
    """Workers and limits on time."""
    code: Names = ()
    """Further folders that hold your own modules. That of the config is always looked in first."""
    mlflow: Mlflow | None = None
    """Logs the run to MLflow."""

    @property
    def listed(self) -> dict[str, Candidate]:
        return {name: entry for name, entry in self.candidates.items() if isinstance(entry, Candidate)}

    @property
    def wants_portfolio(self) -> bool:
        return self.candidates.get("defaults", not self.candidates) is True

    @property
    def has_portfolio_blend(self) -> bool:
        return self.wants_portfolio and PORTFOLIO_BLEND not in self.listed

    @property
    def needed(self) -> set[str]:
        """The candidates that the run cannot do without."""
        named = {name for name in (self.ship, self.incumbent) if name is not None}
        return named | {member for name in named & self.listed.keys() for member in self.listed[name].blend or ()}

    @property
    def lineup(self) -> dict[str, Candidate]:
        """Every candidate of the run. One of the user's replaces the portfolio's of the same name."""
        if not self.wants_portfolio:
            return self.listed
        members = {name: Candidate(params=params) for name, params in PORTFOLIOS[self.effort].items()}
        named = {self.ship, self.incumbent, *(name for each in self.listed.values() for name in each.blend or ())}
        others = {name: Candidate() for name in PRESETS if name in named and name not in members}
        portfolio = members | others | {PORTFOLIO_BLEND: Candidate(blend=tuple(members))}
        return portfolio | self.listed

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        for name, entry in self.candidates.items():
            if isinstance(entry, bool) and name != "defaults":
                raise InputError(f"expected settings, found {entry}. Write `{name}: {{}}`.", ("candidates", name))
        if not self.listed and not self.wants_portfolio:
            raise InputError("there is no candidate. Name one, or set `defaults: true`.", ("candidates",))
        opposing = [name for name, kind in KINDS.items() if kind.opposes == self.rank_by]
        if opposing and bounds_of(self.constraints).keys().isdisjoint(opposing):
            raise InputError(
                f"{self.rank_by} alone is won by a trivial rule. Add one of these under `constraints`: "
                f"{', '.join(opposing)}.",
                ("rank_by",),
            )
        return self

    @model_validator(mode="after")
    def _named_candidates_exist(self) -> Self:
        lineup = self.lineup

        def find(name: str, key: Key) -> Candidate:
            if name not in lineup:
                raise InputError(f"there is no candidate {name!r}. {suggestion(name, lineup)}", key)
            return lineup[name]

        for name, candidate in lineup.items():
            key = ("candidates", name, "blend")
            for member in candidate.blend or ():
                if find(member, key).kind == "blend":
                    raise InputError(f"{member!r} is a blend itself. List its members.", key)
        for role, chosen in (("incumbent", self.incumbent), ("ship", self.ship)):
            if chosen is not None:
                find(chosen, (role,))
        return self
