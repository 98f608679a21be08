// The keys of lodemap's JSON answers about code that the page reads.

interface Envelope {
  omitted: { what: string; count: number }[];
  gaps: string[];
  root: string;
  revision: string | null;
}

interface Session {
  actor: string;
  role: string;
  roots: string[];
  /** By each worktree among the roots, its repository. */
  worktrees: Record<string, string>;
}

/** A request that a refusal suggests. */
interface Step {
  tool: string;
  keys: Record<string, string>;
  command: string;
}

/** A symbol. One that has left the map has only its `id`. */
interface Spot {
  id: string;
  kind?: string;
  line?: number;
}

interface Brief extends Spot {
  kind: string;
  name: string;
  path: string;
  line: number;
  start_line: number;
  summary?: string;
  signature?: string;
}

interface By {
  actor: string;
  time: string;
}

interface Module {
  path: string;
  files: number;
  lines: number;
  summary: string;
  uses: { path: string; count: number; upward: boolean }[];
}

interface Glance extends Envelope {
  about: string;
  languages: Record<string, number>;
  test_count: number;
  focus: Brief[];
  entry_points: Brief[];
}

interface Known {
  id: string;
  kind: string;
  state: string;
  summary: string;
  text?: string;
}

interface North extends Envelope {
  verdict: string;
  confidence: number;
  advice: string;
  focus: (Brief & { why: string[]; source: string | null; source_ranges: [number, number][] })[];
  related: (Brief & { edge: string; to: string; confidence: string; site_line: number })[];
  tests: Brief[];
  precedent: { commit: string; subject: string; files: string[] } | null;
  memory: Known[];
  work: Known[];
}

interface Neighbour extends Brief {
  relation: string;
  confidence: string;
  via: string;
  through?: string;
  site_path: string;
  sites: { line: number; text?: string }[];
}

/** A word of the source that leads to a definition. */
interface Jump {
  line: number;
  start: number;
  end: number;
  targets: string[];
  confidence: string;
}

interface ServedNote {
  id: string;
  text: string | null;
  state: string;
  freshness: string;
}

interface Explored extends Envelope {
  folder?: string;
  symbol: Brief;
  summary?: string;
  source?: string;
  source_line: number;
  jumps?: Jump[];
  bases?: Brief[];
  members?: Brief[];
  callers?: Neighbour[];
  references?: Neighbour[];
  callees?: Neighbour[];
  implementations?: Neighbour[];
  tests?: Brief[];
  findings: { id: string; state: string; finding: string; text: string }[];
  notes?: ServedNote[];
}

interface Use {
  id: string;
  path: string;
  line: number;
  confidence: string;
  source: string;
}

interface Defect {
  id: string;
  path: string;
  line: number;
  confidence: string;
  message: string;
}

interface DiffLine {
  sign: string;
  line: number;
  text: string;
}

interface Break extends Defect {
  problem: string;
  lines: DiffLine[];
  cause: (Brief & { change: string; lines: DiffLine[] }) | null;
}

interface Route {
  id: string;
  method: string | null;
  pattern: string;
  is_whole: boolean;
  handler: Brief | null;
  is_inline: boolean;
  path: string;
  line: number;
}

interface Story {
  route: Route;
  clients: (Brief & { site_line: number; confidence: string })[];
  tests: number;
  guards: Brief[];
  calls: (Brief & { depth: number; caller: string; indirect: boolean })[];
  tables: (Brief & { user: string })[];
}

interface Flows extends Envelope {
  target: string;
  flows: Story[];
}

/** One step of a chain of dependence. */
interface Hop {
  to: string;
  via: string;
  path: string;
  line: number;
  confidence: string;
}

interface Matches extends Envelope {
  selector: string;
  total: number;
  possible: number;
  symbols: (Brief & {
    confidence: string;
    why: { term: string; text: string; chain: (Hop & { from: string })[] }[];
    route?: Route & { guards: string[] };
  })[];
}

interface Rule {
  id: string;
  selector: string;
  text: string;
  scope: string;
  added: By;
  matches: number | null;
}

interface Impact extends Envelope {
  risk: { level: string; reasons: string[] };
  targets: string[];
  changed: (Brief & { change: string; test_code: boolean })[];
  breaks: Break[];
  unchanged_calls: Use[];
  mentions: Use[];
  counterparts: Use[];
  beyond_graph: { path: string; change: string }[];
  affected: (Brief & {
    depth: number;
    confidence: string;
    remote: boolean;
    test_code: boolean;
    edge: Hop | null;
  })[];
  routes: (Route & { confidence: string })[];
  tests: (Brief & { tier: string; confidence: string; chain: string[]; recorded: boolean; why?: string })[];
  commands: { first: string[]; safe: string[] };
  run_all: string | null;
  untested: Brief[];
  changed_together: { path: string; together: number; commits: number }[];
  docs: { path: string; line: number; title: string }[];
  work: { id: string; title: string; state: string }[];
  findings: { audit: string; id: string; finding: string; text: string | null }[];
  clauses: { contract: string; handle: string; text: string }[];
  notes: ServedNote[];
  totals: { near: number; remote: number; tests: number; suite: number };
}
