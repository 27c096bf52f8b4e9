// A run as the API returns it, kept current by its events.

/** @param {Run} run */
export function isActive(run) {
  return run.status === "running" || run.status === "waiting";
}

/**
 * Whether only an approval or a function's result can move it on.
 * @param {Run} run
 */
export function isAsleep(run) {
  const states = rowsOf(run).map((row) => row.state);
  return states.includes("waiting") && !states.includes("queued") && !states.includes("running");
}

/** @param {Run} run */
export function rowsOf(run) {
  return run.items.filter((item) => item.type === "tool");
}

/** @param {Run} run */
export function textOf(run) {
  return run.items.flatMap((item) => (item.type === "text" ? item.text.trim() : [])).join("\n\n");
}

/** @param {ToolResult} result */
function sourcesIn(result) {
  return [...(result.results ?? []), ...(result.pages ?? []), ...(result.sources ?? [])].filter(
    (each) => "source" in each,
  );
}

/**
 * An event that comes twice changes nothing.
 * @param {Run} run
 * @param {RunEvent} event
 */
export function apply(run, event) {
  if (event.seq <= run.cursor) return;
  run.cursor = event.seq;
  run.waiting_until = event.type === "waiting" ? event.until : null;
  switch (event.type) {
    case "text": {
      const { message_id, delta } = event;
      const item = run.items.findLast(
        (each) => each.type === "text" && each.message_id === message_id,
      );
      if (item?.type === "text") item.text += delta;
      else run.items.push({ type: "text", message_id, text: delta });
      break;
    }
    case "text_discarded":
      run.items = run.items.filter(
        (each) => each.type !== "text" || each.message_id !== event.message_id,
      );
      break;
    case "tool_call": {
      const { call_id, name } = event;
      putRow(run, { type: "tool", call_id, name, state: "queued", label: "", detail: "" });
      break;
    }
    case "tool_progress":
      putRow(run, event.row);
      break;
    case "tool_result":
      putRow(run, event.row);
      run.sources.push(...sourcesIn(event));
      if (event.source) {
        run.sources.push({
          source: event.source,
          title: event.row.label,
          url: `calculation:${event.source}`,
        });
      }
      break;
    case "run_finished":
      Object.assign(run, {
        status: event.status,
        stop_reason: event.stop_reason,
        error: event.error,
      });
  }
}

/**
 * @param {Run} run
 * @param {Row} row
 */
function putRow(run, row) {
  const place = run.items.findIndex((each) => each.type === "tool" && each.call_id === row.call_id);
  run.items[place < 0 ? run.items.length : place] = row;
}
