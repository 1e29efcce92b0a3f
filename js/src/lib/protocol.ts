// Written by `make protocol` from src/ipyreflect/widgets/protocol.py. Edit that file.

export interface Field {
  id: string;
  name: string;
  label: string;
  unit: string;
  value: number;
  low: number | null;
  high: number | null;
  step: number;
  logarithmic: boolean;
  whole: boolean;
  state: "free" | "fixed" | "linked" | "setting";
  inherited: boolean;
  badge: string;
  fill: number | null;
}

export interface Menu {
  id: string;
  name: string;
  label: string;
  options: Array<string>;
  value: string;
}

export interface Group {
  id: string;
  name: string;
  detail: string;
  warning: string;
  banner: string;
  colour: number | null;
  renamable: boolean;
  removable: boolean;
  siblings: string | null;
  nested: boolean;
  captioned: boolean;
  fields: Array<Field | null>;
  more: Array<Field>;
  menus: Array<Menu>;
  notes: Array<string>;
}

export interface TablePart {
  columns: Array<string>;
  groups: Array<Group>;
  addable: Array<string>;
  menus: Array<Menu>;
  summary: string;
}

export interface Trace {
  label: string;
  colour: number;
  measured: boolean;
  line_q: Float64Array;
  line_r: Float64Array;
  q: Float64Array;
  r: Float64Array;
  dr: Float64Array;
  residuals: Float64Array;
  shares: Float64Array;
}

export interface ReflectivityPart {
  traces: Array<Trace>;
  shares_of: string | null;
  asymmetry: Chart | null;
}

export interface Line {
  label: string;
  colour: number;
  x: Float64Array;
  y: Float64Array;
}

export interface Slab {
  row: number;
  label: string;
  start: number | null;
  end: number | null;
  sld: number;
  moves_end: string | null;
  moves_sld: string | null;
}

export interface ProfilePart {
  lines: Array<Line>;
  slabs: Array<Slab>;
}

export interface Estimate {
  id: string;
  name: string;
  unit: string;
  value: number;
  determined: boolean;
  doubt: string;
}

export interface UncertaintyPart {
  parameters: Array<Estimate>;
  readings: Array<string>;
  sigma: Float64Array;
  conditional_sigma: Float64Array;
  pinned_sigma: Float64Array;
  pinned_conditional_sigma: Float64Array;
  correlation: Float64Array;
  pair_sigma: Float64Array;
  pair_correlation: Float64Array;
}

export interface Inspected {
  id: string;
  name: string;
  unit: string;
  state: "free" | "fixed" | "linked";
  range: Array<number | null>;
  prior: Array<number | null>;
  link: string;
  editable: boolean;
  remark: string;
}

export interface Job {
  text: string;
  running: boolean;
  progress: number | null;
  tone: "plain" | "good" | "bad";
  applicable: boolean;
}

export interface Editing {
  can_undo: boolean;
  can_redo: boolean;
  inspected: Inspected | null;
}

export interface Exportable {
  label: string;
  what: string;
  format: string;
}

export interface Toolbar {
  editing: Editing | null;
  actions: Array<string>;
  exports: Array<Exportable>;
  job: Job | null;
  notes: Array<string>;
}

export interface CornerPart {
  names: Array<string>;
  units: Array<string>;
  bins: number;
  low: Float64Array;
  high: Float64Array;
  centre: Float64Array;
  sigma: Float64Array;
  correlation: Float64Array;
  sampled_sigma: Float64Array;
  histograms: Float64Array;
  maps: Float64Array;
  levels: Float64Array;
}

export interface Target {
  name: string;
  field: Field;
  estimate: string;
  state: string;
  text: string;
  progress: number;
}

export interface TargetsPart {
  watch: string;
  targets: Array<Target>;
  menus: Array<Menu>;
}

export interface Mark {
  kind: "line" | "faint" | "points" | "bars";
  label: string;
  colour: number;
  x: Float64Array;
  y: Float64Array;
  spread: Float64Array;
}

export interface Chart {
  title: string;
  x_label: string;
  y_label: string;
  log: boolean;
  marks: Array<Mark>;
  cursor: number | null;
  span: Float64Array;
}

export interface ChartsPart {
  charts: Array<Chart>;
  shared_x: boolean;
}

export interface MapsPart {
  t: Float64Array;
  q: Float64Array;
  data: Uint8Array;
  model: Uint8Array;
  residual: Uint8Array;
  limits: Array<number>;
  residual_limit: number;
  cursor: Array<number>;
}

export interface Parts {
  sample?: TablePart;
  measurements?: TablePart;
  controls?: TablePart;
  reflectivity?: ReflectivityPart | null;
  profile?: ProfilePart;
  uncertainty?: UncertaintyPart | null;
  corner?: CornerPart | null;
  targets?: TargetsPart;
  laws?: TablePart;
  maps?: MapsPart;
  cuts?: ChartsPart;
  film?: ChartsPart;
  trajectory?: ChartsPart | null;
  toolbar?: Toolbar;
}

export interface Download {
  name: string;
  content: Uint8Array;
}

export interface Frame {
  ticket: string | null;
  selected: string | null;
  dragging: boolean;
  refusal: string | null;
  failure: string | null;
  parts: Parts;
  download: Download | null;
}

export interface SetValue {
  kind: "set";
  id: string;
  value: number | string;
  live: boolean;
}

export interface DragProfile {
  kind: "profile";
  row: number;
  what: "end" | "sld";
  value: number;
  live: boolean;
}

export interface MoveCursor {
  kind: "cursor";
  t: number;
  q: number;
  live: boolean;
}

export interface Configure {
  kind: "configure";
  id: string;
  what: "state" | "range" | "prior" | "link" | "name";
  text: Array<string>;
}

export interface Arrange {
  kind: "add" | "remove" | "move";
  id: string;
  index: number;
}

export interface Select {
  kind: "select";
  id: string | null;
}

export interface Command {
  kind: "command";
  name: string;
}

export interface OpenFile {
  kind: "open";
  names: Array<string>;
  options: Record<string, string>;
}

export interface Export {
  kind: "export";
  what: string;
  format: string;
  options: Array<string>;
}

export interface Envelope {
  ticket: string;
  request: Export | SetValue | DragProfile | MoveCursor | Configure | Arrange | Select | Command | OpenFile;
}

export type Request = Export | SetValue | DragProfile | MoveCursor | Configure | Arrange | Select | Command | OpenFile;
