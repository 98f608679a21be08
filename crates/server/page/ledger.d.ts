// The keys of lodemap's JSON answers about records that the page reads.

interface Listed extends By {
  id: string;
  state: string;
  title: string;
}

interface Listing extends Envelope {
  open: number;
  records: Listed[];
}

/** How many of an actor's claims and notes have met each fate. */
type Standing = Record<string, number>;

interface Claimant {
  actor: string;
  standing: Standing;
}

interface WorkListing extends Listing {
  effects: Effect[];
  records: (Listed & { assurance: string | null; claimant: Claimant | null; waits: boolean })[];
}

interface Handoff extends By {
  text: string;
  reason: string | null;
  left: string[];
}

interface Finding extends By {
  id: string;
  about: string;
  state: string;
  finding: string;
  text: string;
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
  covers: string[];
  changed: string[];
}

interface Work extends Envelope {
  id: string;
  state: string;
  assurance: string;
  request: string;
  allowed: string[];
  warnings: string[];
  claimant: Claimant | null;
  handoff: Handoff | null;
  entered: By;
  criteria: Numbered[];
  plan?: { scope: string[]; steps: Numbered[] };
  journal: (By & { action: string; text: string | null })[];
  changed_since: string[];
  evidence: Evidence[];
  uncovered: Brief[];
  uncovered_others: { id: string; change: string }[];
  contract?: { id: string; generation: number; drifted: boolean };
  effects?: Effect[];
  delegations?: Delegation[];
}

interface Briefing extends Work {
  shown: string;
  whereabouts: string;
  worktree: string | null;
  caveats: string[];
  has_diff: boolean;
  changed_since_claimed: string[];
  findings: Finding[];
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
  stale: number;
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
  standing: Standing;
  helpful: number;
  misleading: number;
  shared: boolean;
  flagged: boolean;
  expired?: boolean;
  valid_from?: string;
  valid_until?: string;
  superseded_by?: string;
  doubts?: { id: string; reason: string }[];
  shown?: string;
  supersedes?: string[];
  contradicts?: string[];
  depends_on?: string[];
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
