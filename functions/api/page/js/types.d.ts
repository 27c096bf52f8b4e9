// The API's shapes, as far as the page reads them. `docs/api.md` has them in full.

interface Problem {
  code: string;
  user_message?: string;
  details?: { path: string }[];
}

interface ChatFile {
  id: string;
  name: string;
  media_type: string;
  size: number;
  figures?: Record<string, number>;
}

interface Figure {
  text: string;
  status: string;
  source: number | null;
  quote: string | null;
  page: number | null;
  path: string | null;
  before: string;
  instead: string | null;
  differs_in: string | null;
}

interface ListedFile extends ChatFile {
  conversation_id: string | null;
}

interface SignedFile extends ChatFile {
  url: string;
  preview_url?: string;
}

interface Source {
  source: number;
  title: string;
  url: string;
  snippet?: string;
  cited?: boolean;
}

interface TextItem {
  type: "text";
  message_id: string;
  text: string;
}

interface Row {
  type: "tool";
  call_id: string;
  name: string;
  state: "queued" | "waiting" | "running" | "done" | "failed" | "cancelled";
  label: string;
  detail: string;
  progress?: number;
  run_id?: string;
  files?: ChatFile[];
  warnings?: Problem[];
  error?: Problem;
  waits_for?: "approval" | "result";
  arguments?: object;
  expires_at?: string;
}

interface Ending {
  status: "running" | "waiting" | "completed" | "failed" | "cancelled";
  stop_reason: string | null;
  error: Problem | null;
}

type Depth = "normal" | "deep";

interface Run extends Ending {
  id: string;
  conversation_id: string;
  parent_run_id: string | null;
  replaces: string | null;
  assistant: string | null;
  depth: Depth;
  cursor: number;
  waiting_until: string | null;
  input: string | null;
  attachments: ChatFile[];
  items: (TextItem | Row)[];
  sources: Source[];
}

interface ToolResult {
  results?: Source[];
  pages?: ((Source & { text?: string; next_offset?: number }) | { url: string; error: Problem })[];
  content?: { text: string }[];
  values?: { label: string; value?: unknown; error?: string }[];
  columns?: string[];
  rows?: unknown[][];
  notes?: string;
  sources?: Source[];
  source?: number;
}

interface Call {
  call: { arguments: Record<string, unknown> };
  result: ToolResult | null;
}

type RunEvent = { seq: number } & (
  | { type: "text"; message_id: string; delta: string }
  | { type: "text_discarded"; message_id: string }
  | { type: "waiting"; until: string }
  | { type: "tool_call"; call_id: string; name: string }
  | { type: "tool_progress"; row: Row }
  | ({ type: "tool_result"; row: Row } & ToolResult)
  | ({ type: "run_finished" } & Ending)
);

interface App {
  name: string;
  url: string | null;
  approval: "always" | "writes" | "never";
  removable: boolean;
  borrowed: boolean;
  auth: "none" | "token" | "oauth";
  status: "connected" | "sign_in_needed" | "unreachable";
  checked: boolean;
  error: Problem | null;
  tools: { name: string; needs_approval: boolean }[];
  skipped: { name: string }[];
}

interface Assistant {
  name: string;
  title: string | null;
  greeting: string | null;
}

interface Conversation {
  id: string;
  title: string;
  updated_at: string;
  latest_run_id: string;
  activity: "running" | "waiting" | "idle";
}

interface Listing<Item> {
  items: Item[];
  next: string | null;
}

interface Batch {
  id: string;
  name: string;
  status: "running" | "completed" | "failed" | "cancelled";
  counts: { total: number; completed: number; failed: number; cancelled: number };
  estimate: {
    items: number;
    usage: { input_tokens: number; output_tokens: number; cost?: number } | null;
  } | null;
  changes: number | null;
  retry_of: string | null;
  first_id: string;
  warnings: Problem[];
  error: Problem | null;
  results: Record<"workbook" | "jsonl" | "archive", ChatFile | null>;
  created_at: string;
}

interface BatchItem {
  id: string;
  input: string;
  status: Batch["status"] | "queued";
  run_id: string | null;
  text: string | null;
  output: Record<string, unknown> | null;
  changes: { path: string; before: unknown }[];
  warnings: Problem[];
  stop_reason: string | null;
  error: Problem | null;
}

interface DryRun {
  total: number;
  columns: string[];
  items: BatchItem[];
  bad_rows: number;
  errors: Problem[];
  warnings: Problem[];
}

interface Schedule {
  name: string;
  batch_id: string;
  latest_batch_id: string;
  next_at: string;
  error: Problem | null;
}
