// The parts of proto/htn/v1 that the page uses, in protobuf's JSON mapping.

export type Int64 = number | string;
export type Nested = string | null | {[key: string]: Nested};
export type Section = Record<string, Nested>;

export interface Diagnostic {
  severity: string; file: string; line: number; column: number; message: string; sourceLine: string;
}
export interface VersionInfo { version: string; registeredAt: string; rolledBack: boolean }
export interface DomainInfo { name: string; version: string; history: VersionInfo[] }
export interface WatchedFile { path: string; domain: string; diagnostics: Diagnostic[] }
export interface SourceFile { path: string; text: string }

export interface ValueType { kind: string; name: string }
export interface VariableLayout { name: string; scope: string; keys: ValueType[]; type: ValueType }
export interface CalleeLayout {
  name: string; number: number; isAction: boolean; parameters: {name: string; type: ValueType}[];
}
export interface Layout {
  enums: {name: string; members: string[]}[];
  objectTypes: {name: string; parent: string; constants: string[]}[];
  variables: VariableLayout[];
  callees: CalleeLayout[];
}

export interface Clause { key: string; text: string }
export interface SubtaskOutline { callee: number; text: string; onAbort: boolean }
export interface Branch {
  kind: string; name: string; depth: number; location: string; clauses: Clause[];
  subtasks: SubtaskOutline[];
}
export interface CalleeOutline { location: string; clauses: Clause[]; branches: Branch[] }
export interface StateEntry { variable: string; keys: string[]; value: string }
export interface StateChange { step: number; entry: StateEntry; before: string }

export interface PlanRequest {
  domain?: string; version?: string; plan?: string; objective?: string; seed?: Int64; hddl?: string;
  objects?: Record<string, string[]>; state?: Section; sensed?: Section; goal?: Section;
  explain?: boolean;
}
export interface Step { action: string; text: string; agent: string; waitsFor: number[] }
export interface Attempt {
  depth: number; subject: string; verdict: string; text: string; scored: boolean; score: number;
  reason: string; location: string;
}
export interface Explanation {
  summary: string; attempts: Attempt[]; omitted: Int64; chosenMethods: string[];
  efforts: {task: string; expansions: Int64; share: number}[];
}
export interface MissingFact { variable: string; keys: string[]; text: string }
export interface PlanReply {
  outcome: string; steps: Step[]; tasksLeft: string[]; missing: MissingFact[]; message: string;
  total?: {value: number; provenBest: boolean}; searchSteps: Int64; explanation?: Explanation;
}
export interface Trace {
  plan: PlanReply; state: StateEntry[]; changes: StateChange[]; truncated: boolean;
}
export interface NamedProblem { name: string; request?: PlanRequest; error: string }

export interface StreamInfo {
  id: Int64; openedAt: string; domains: string[]; cooperative: boolean; ticks: Int64;
  agentCount: Int64; memoryBytes: Int64;
}
export interface AgentSummary {
  id: Int64; domain: string; tasks: string; nextStep: string; outcome: string; plan: Int64;
  stepCount: number; finished: number; reason: string; plannedAt: Int64;
}
export interface Inspection {
  agent: AgentSummary; request: PlanRequest; state: StateEntry[]; truncated: boolean;
  steps: Step[]; abortSteps: number; tasksLeft: string[]; message: string;
  progress: {finished: number; next: string; early: Int64; repeat: boolean};
}

/** Each call's request and reply. */
export interface Calls {
  ListDomains: [{}, {domains: DomainInfo[]; watched: WatchedFile[]}];
  GetDomain: [
    {name: string; version: string; includeSources: boolean},
    {version: string; layout: Layout; files: SourceFile[]},
  ];
  DescribeDomain: [
    {name: string; version: string},
    {callees: CalleeOutline[]; initialValues: string[]; defaults: StateEntry[]},
  ];
  ReadProblems: [{domain: string; version: string; file: SourceFile}, {problems: NamedProblem[]}];
  TracePlan: [PlanRequest, Trace];
  ListStreams: [
    {stream: Int64; firstAgent: Int64; maxAgents: number},
    {streams: StreamInfo[]; agents: AgentSummary[]},
  ];
  InspectAgent: [{stream: Int64; agent: Int64}, Inspection];
}
