export interface Incident {
  id: string;
  kind: 'agreement' | 'importance' | 'quality' | 'stale';
  status: 'open' | 'recovered' | 'accepted';
  /** ISO 8601. */
  time: string;
  /** Votes joined when it fired. */
  atVote: number;
  metrics: string[];
  segment: string;
  system: string | null;
  before: number | null;
  after: number | null;
}

export interface MonitorStatus {
  metric: string;
  segment: string;
  learning: boolean;
}
