// The keys of lodemap's JSON answers that the page reads.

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

interface Listed extends By {
  id: string;
  state: string;
  title: string;
}

interface Listing extends Envelope {
  open: number;
  records: Listed[];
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

interface Numbered {
  number: number;
  text: string;
  state: string;
}

interface Evidence extends By {
  freshness: string;
  passed: boolean;
  command: string | null;
  exit_code: number | null;
  junit: { passed: number; failed: number; skipped: number } | null;
  audit: string | null;
  text: string | null;
  changed: string[];
}

interface Work extends Envelope {
  id: string;
  state: string;
  assurance: string;
  request: string;
  warnings: string[];
  entered: By;
  criteria: Numbered[];
  plan?: { scope: string[]; steps: Numbered[] };
  journal: (By & { action: string; text: string | null })[];
  changed_since: string[];
  evidence: Evidence[];
  uncovered: Brief[];
  contract?: { id: string; generation: number; drifted: boolean };
  effects?: Effect[];
  delegations?: Delegation[];
}

interface Briefing extends Envelope {
  breaks?: Defect[];
  changes: (Spot & { change: string; flags: string[] })[];
  diff: string[];
}

interface Audit extends Envelope {
  id: string;
  state: string;
  goal: string | null;
  kind: string;
  scope: string[];
  meaning: string;
  started: By;
  inspected: number;
  pending: number;
  kept_out: number;
  findings: (Spot & By & { finding: string; text: string | null; state: string; freshness: string })[];
  frontier: (Spot & { why: string; leased?: { actor: string } })[];
  boundary: (Spot & { why: string; reason: string })[];
  edits_outside_repair: Spot[];
}

interface Note {
  id: string;
  state: string;
  kind: string;
  stakes: string;
  text: string | null;
  about: { id: string; freshness: string }[];
  author: string;
  date: string;
  source: string | null;
  freshness: string;
  support: string;
  untrusted: boolean;
  flagged?: boolean;
  supersedes?: string[];
  contradicted_by?: string[];
  history?: (By & { action: string; reason: string | null })[];
}

interface Contract extends Listed {
  path: string;
  file: string;
  generation: number;
  superseded_by: string | null;
}

interface Clauses {
  generations: (By & { generation: number; added: number; removed: number })[];
  clauses: { handle: string; criticality: string; heading: string; text: string; about: string[] }[];
}

interface Effect extends By {
  work: string;
  key: string;
  text: string;
  required: boolean;
  state: string;
  outcome: string | null;
  observed: string | null;
}

interface Delegation extends By {
  packet: string;
  task: string;
  scope: string[];
  state: string;
  result: string | null;
  outdated: string[];
  in_scope: number;
  expected_dependent: number;
  unpredicted: string[];
}
