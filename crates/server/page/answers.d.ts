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
  related: (Brief & { edge: string; to: string })[];
  tests: Brief[];
  memory: Known[];
  work: Known[];
}

interface Neighbour extends Brief {
  confidence: string;
  site_path: string;
  sites: { line: number; text?: string }[];
}

interface Explored extends Envelope {
  folder?: string;
  symbol: Brief;
  summary?: string;
  source?: string;
  source_line: number;
  bases?: Brief[];
  members?: Brief[];
  callers?: Neighbour[];
  references?: Neighbour[];
  callees?: Neighbour[];
  implementations?: Neighbour[];
  tests?: Brief[];
  findings: { id: string; state: string; finding: string; text: string }[];
  notes?: Note[];
}

interface Use {
  id: string;
  path: string;
  line: number;
  source: string;
}

interface Defect {
  id: string;
  path: string;
  line: number;
  confidence: string;
  message: string;
}

interface Impact extends Envelope {
  risk: { level: string; reasons: string[] };
  targets: string[];
  changed: (Brief & { change: string; test_code: boolean })[];
  broken: Defect[];
  dangling: Use[];
  unchanged_calls: Use[];
  mentions: Use[];
  beyond_graph: { path: string }[];
  affected: (Brief & {
    depth: number;
    confidence: string;
    remote: boolean;
    test_code: boolean;
    edge: { to: string; confidence: string } | null;
  })[];
  tests: (Brief & { tier: string; chain: string[] })[];
  commands: { first: string[]; safe: string[] };
  run_all: string | null;
  untested: Brief[];
  totals: { near: number; remote: number; tests: number; suite: number };
}
