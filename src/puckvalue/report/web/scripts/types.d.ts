// Types shared by all modules, and the globals that generated scripts define or call.

/** One table row. The Python code that writes the data bundle defines its columns. */
// biome-ignore lint/suspicious/noExplicitAny: column types are known only at run time
type Row = Record<string, any>;
type Tables = Record<string, Row[]>;

/** A table in columnar form. Columns listed in `categories` hold indices into that dictionary. */
interface EncodedTable {
  columns: Record<string, unknown[]>;
  categories: Record<string, string[]>;
}

interface Season {
  /** The starting year, with "-playoffs" appended for the playoffs. */
  key: string;
  label: string;
  /** Whether play-level and game-level bundles were written. */
  isDetailed: boolean;
  /** The first and last ISO date; null if the games have no dates. */
  dateRange: { min: string | null; max: string | null };
  hasSalaries: boolean;
  hasLineups: boolean;
  /** For playoffs, the season that has the year's ratings, lines and contracts; otherwise null. */
  regularSeasonKey: string | null;
}

/** Each ratio is `scale * numerator / sum(denominators)`, where the strings are column keys. */
type Ratios = Record<string, [scale: number, numerator: string, denominators: string[]]>;

interface GlossaryEntry {
  term: string;
  /** A regular expression for the term's occurrences. */
  pattern: string;
  definition: string;
}

interface ReportMetadata {
  method: string;
  reward: string;
  unit: string;
  glossary: GlossaryEntry[];
  glossaryWithoutLineups: GlossaryEntry[];
  headlineMetric: "war" | "rating" | "direct";
  positions: Record<string, string>;
  warComponents: Record<string, string>;
  teamRatingComponents: Record<string, string>;
  ratios: Ratios;
  metrics: Record<string, string>;
  payMetrics: Record<string, string>;
  isSimulated: boolean;
  gameCount: number;
  /** The number of consecutive game ids in one bundle. */
  gamesPerShard: number;
  /** The number of bundles over which players are sharded. */
  playerShardCount: number;
  seasons: Season[];
  /** The key of the default season. */
  defaultSeasonKey: string;
}

type Query = Record<string, string | undefined>;
type QueryValues = Record<string, string | number | null | undefined>;
/** Element content. Arrays are flattened; null, undefined and false are omitted. */
type Content = Node | string | number | false | null | undefined | Content[];
type PageRenderer = (query: Query, season: Season) => Promise<Content[]>;
type NumberFormatter = (value: number | null | undefined) => string;
type SelectOption = [value: string, label: string];
type Tile = [label: string, value: string, caption: Content];

interface Column {
  key: string;
  label: string;
  unit?: string;
  /** The CSS class of a non-numeric column. */
  textClass?: "text" | "name" | "prose";
  renderCell: (row: Row) => Content;
}

interface TableOptions {
  /** A column key: descending, or ascending if prefixed with "-". */
  sort?: string;
  /** The page's query, if the sort is kept in the URL instead of the view state. */
  query?: Query;
  /** False for a table whose columns mix units. */
  isSortable?: boolean;
  rowLimit?: number;
  /** Selects the rows that are numbered. Without it the table has no ranks. */
  isRanked?: (row: Row) => boolean;
  /** Hides rows after ranking. */
  isVisible?: (row: Row) => boolean;
  summary?: string;
  csv?: CsvOptions;
  isHighlighted?: (row: Row) => boolean;
}

interface CsvOptions {
  season: Season;
  /** The active filters, for the file's name. */
  filters: unknown[];
}

interface ChartOptions {
  title?: string;
  /** Shown only in exported images, which lack the page's context. */
  subtitle?: string;
  /** Vega-Lite parameter values. */
  params?: Record<string, unknown>;
  /** Named datasets in addition to `rows`. */
  datasets?: Tables;
  getRoute?: (row: Row) => string | null;
}

type VegaSpec = Record<string, unknown>;

interface ChartDefinition {
  title: string;
  caption: string;
  /** Height divided by width, or null to use the height in `spec`. */
  aspectRatio: number | null;
  spec: VegaSpec;
}

interface SceneItem {
  datum?: Row;
  tooltip?: Record<string, string>;
}

interface EmbedResult {
  view: {
    addEventListener(type: string, listener: (event: PointerEvent, item?: SceneItem) => void): void;
    toImageURL(format: string, scale: number): Promise<string>;
  };
  finalize(): void;
}

/** Defined by charts.js. */
declare const CHARTS: { config: VegaSpec; definitions: Record<string, ChartDefinition> };
/** Defined by charts.js. */
declare function vegaEmbed(
  container: HTMLElement,
  spec: VegaSpec,
  options: { actions: boolean; renderer: string; patch: (compiled: VegaSpec) => VegaSpec },
): Promise<EmbedResult>;
/** Called by each script in data/. */
declare var registerDataBundle: (name: string, base64: string) => void;
