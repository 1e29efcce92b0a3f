"""The messages between a view and its page, defined once.

`make protocol` writes js/src/lib/protocol.ts from this file. Arrays travel as binary buffers, and
are the only place where NaN and infinity may stand.
"""

from typing import Any, Literal, TypedDict

import numpy as np

from ..arrays import Bytes, Floats

# From Python to the page.


class Field(TypedDict):
    """A number that can be dragged."""

    id: str
    name: str
    label: str
    unit: str
    value: float
    low: float | None
    high: float | None
    #: The change for one pixel of dragging; of the logarithm, if `logarithmic`.
    step: float
    logarithmic: bool
    whole: bool
    state: Literal["free", "fixed", "linked", "setting"]
    #: The value is someone else's until it is changed.
    inherited: bool
    #: σ, "fixed", and the like.
    badge: str
    #: How far along its slider the value is, from 0 to 1.
    fill: float | None


class Menu(TypedDict):
    id: str
    name: str
    label: str
    options: list[str]
    value: str


class Group(TypedDict):
    """A row of a table: a layer, a measurement, …"""

    id: str
    name: str
    detail: str
    warning: str
    #: Text in the place of fields.
    banner: str
    colour: int | None
    renamable: bool
    removable: bool
    #: Rows with the same `siblings` can change places. None: this one stays where it is.
    siblings: str | None
    nested: bool
    #: Each field shows its own label, and does not go by the table's columns.
    captioned: bool
    fields: list[Field | None]
    more: list[Field]
    menus: list[Menu]
    notes: list[str]


class TablePart(TypedDict):
    columns: list[str]
    groups: list[Group]
    #: What can be added.
    addable: list[str]
    menus: list[Menu]
    summary: str


class Trace(TypedDict):
    """One run: the model as a line, and its measured or simulated points."""

    label: str
    colour: int
    measured: bool
    line_q: Floats
    line_r: Floats
    q: Floats
    r: Floats
    dr: Floats
    residuals: Floats
    #: Each point's share of what is known about the selected parameter.
    shares: Floats


class ReflectivityPart(TypedDict):
    traces: list[Trace]
    shares_of: str | None
    #: Of each pair of runs that differ only in their spin.
    asymmetry: "Chart | None"


class Line(TypedDict):
    label: str
    colour: int
    x: Floats
    y: Floats


class Slab(TypedDict):
    """A plateau of the profile, from `start` to `end`, and the parameters that move it."""

    row: int
    label: str
    start: float | None
    end: float | None
    sld: float
    moves_end: str | None
    moves_sld: str | None


class ProfilePart(TypedDict):
    lines: list[Line]
    slabs: list[Slab]


class Estimate(TypedDict):
    id: str
    name: str
    unit: str
    value: float
    determined: bool
    #: Why σ should not be believed; empty if it can be.
    doubt: str


class UncertaintyPart(TypedDict):
    parameters: list[Estimate]
    #: Each value with its σ, in a view that has no table of them. Otherwise empty.
    readings: list[str]
    sigma: Floats
    conditional_sigma: Floats
    #: These two are empty while no plan is pinned.
    pinned_sigma: Floats
    pinned_conditional_sigma: Floats
    #: Square matrices, row by row.
    correlation: Floats
    pair_sigma: Floats
    pair_correlation: Floats


class Inspected(TypedDict):
    id: str
    name: str
    unit: str
    state: Literal["free", "fixed", "linked"]
    range: list[float | None]
    prior: list[float | None]
    link: str
    #: False for a formula's SLD or a refnx constraint.
    editable: bool
    remark: str


class Job(TypedDict):
    """Work in the background, or its outcome."""

    text: str
    running: bool
    progress: float | None
    tone: Literal["plain", "good", "bad"]
    applicable: bool


class Editing(TypedDict):
    can_undo: bool
    can_redo: bool
    inspected: Inspected | None


class Exportable(TypedDict):
    label: str
    what: str
    format: str


class Toolbar(TypedDict):
    #: None in a view that does not edit the model.
    editing: Editing | None
    actions: list[str]
    exports: list[Exportable]
    job: Job | None
    notes: list[str]


class CornerPart(TypedDict):
    """Each parameter's samples are counted in `bins` from `low` to `high`."""

    names: list[str]
    units: list[str]
    bins: int
    low: Floats
    high: Floats
    #: The Fisher Gaussian.
    centre: Floats
    sigma: Floats
    correlation: Floats
    sampled_sigma: Floats
    histograms: Floats
    #: For each pair, row by row below the diagonal: a map, and its heights at 1, 2 and 3 σ.
    maps: Floats
    levels: Floats


class Target(TypedDict):
    name: str
    field: Field
    estimate: str
    state: str
    text: str
    progress: float


class TargetsPart(TypedDict):
    watch: str
    targets: list[Target]
    menus: list[Menu]


class Mark(TypedDict):
    kind: Literal["line", "faint", "points", "bars"]
    label: str
    colour: int
    x: Floats
    y: Floats
    #: Half the height of a band around a line; empty if it has none.
    spread: Floats


class Chart(TypedDict):
    title: str
    x_label: str
    y_label: str
    log: bool
    marks: list[Mark]
    cursor: float | None
    #: Values that the y axis must hold.
    span: Floats


class ChartsPart(TypedDict):
    charts: list[Chart]
    shared_x: bool


class MapsPart(TypedDict):
    """Pixels, row by row in time. 0 is a missing point, and 1 to 255 run between the limits."""

    t: Floats
    q: Floats
    data: Bytes
    model: Bytes
    residual: Bytes
    #: Of log10 R, and of log10(data / model) on either side of zero.
    limits: list[float]
    residual_limit: float
    #: t and q.
    cursor: list[float]


class Parts(TypedDict, total=False):
    sample: TablePart
    measurements: TablePart
    controls: TablePart
    reflectivity: ReflectivityPart | None
    profile: ProfilePart
    uncertainty: UncertaintyPart | None
    corner: CornerPart | None
    targets: TargetsPart
    laws: TablePart
    maps: MapsPart
    cuts: ChartsPart
    film: ChartsPart
    trajectory: ChartsPart | None
    toolbar: Toolbar


class Download(TypedDict):
    name: str
    content: Bytes


class Frame(TypedDict):
    #: The ticket of the request that this frame answers.
    ticket: str | None
    selected: str | None
    #: A drag is going on in some view of this model, so axes hold still.
    dragging: bool
    #: Why the request was refused, and why some part could not be computed.
    refusal: str | None
    failure: str | None
    parts: Parts
    #: The file that the request asked for.
    download: Download | None


# From the page to Python. While `live`, a drag is still going on.


class SetValue(TypedDict):
    kind: Literal["set"]
    id: str
    value: float | str
    live: bool


class DragProfile(TypedDict):
    kind: Literal["profile"]
    row: int
    what: Literal["end", "sld"]
    value: float
    live: bool


class MoveCursor(TypedDict):
    kind: Literal["cursor"]
    t: float
    q: float
    live: bool


class Configure(TypedDict):
    kind: Literal["configure"]
    id: str
    what: Literal["state", "range", "prior", "link", "name"]
    text: list[str]


class Arrange(TypedDict):
    kind: Literal["add", "remove", "move"]
    #: For "add", what to add.
    id: str
    index: int


class Select(TypedDict):
    kind: Literal["select"]
    id: str | None


class Command(TypedDict):
    kind: Literal["command"]
    name: str


class OpenFile(TypedDict):
    """The message has a buffer with the content of each file."""

    kind: Literal["open"]
    names: list[str]
    options: dict[str, str]


class Export(TypedDict):
    kind: Literal["export"]
    what: str
    format: str
    #: The panel's buttons that are pressed.
    options: list[str]


Request = (
    Export | SetValue | DragProfile | MoveCursor | Configure | Arrange | Select | Command | OpenFile
)


class Envelope(TypedDict):
    ticket: str
    request: Request


def pack(frame: Frame) -> tuple[Any, list[bytes]]:
    """JSON, and one buffer that holds all the arrays. Each is replaced by its place there."""
    buffer = bytearray()

    def strip(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: strip(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [strip(inner) for inner in value]
        if not isinstance(value, np.ndarray):
            return value
        start, is_bytes = len(buffer), value.dtype == np.uint8
        buffer.extend((value if is_bytes else value.astype("<f8", copy=False)).tobytes())
        buffer.extend(bytes(-len(buffer) % 8))
        return {"$bytes" if is_bytes else "$floats": [start, value.size]}

    return strip(frame), [bytes(buffer)]
