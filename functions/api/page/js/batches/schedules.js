// Schedules: the form that makes one of a batch, and the list of them all.

import { Refusal, request } from "../core/api.js";
import { byId, element } from "../core/dom.js";
import { explain, locale, say } from "../core/words.js";
import { moment } from "./labels.js";

const form = byId("schedule", HTMLFormElement);
const days = byId("schedule-days", HTMLSelectElement);

/** @param {AbortSignal} signal */
async function fetchSchedules(signal) {
  /** @type {Listing<Schedule>} */
  const page = await request("schedules?limit=100", { signal });
  return page.items;
}

/**
 * @param {Schedule} schedule
 * @param {() => unknown} redraw
 * @param {HTMLElement} [name]
 */
function scheduleView(schedule, redraw, name) {
  const onclick = async () => {
    await request(`schedules/${schedule.name}`, { method: "DELETE" }).catch(unlessGone);
    redraw();
  };
  return element(
    "div",
    { className: "cluster" },
    name,
    element("span", {}, say("nextRun", moment(schedule.next_at))),
    element("button", { type: "button", className: "quiet", onclick }, say("endSchedule")),
    schedule.error && element("p", { className: "failure" }, explain(schedule.error)),
  );
}

/** @param {unknown} error */
function unlessGone(error) {
  if (!(error instanceof Refusal && error.problem.code === "not_found")) throw error;
}

/**
 * @param {AbortSignal} signal
 * @param {(id: string) => unknown} show
 */
export async function drawSchedules(signal, show) {
  const views = (await fetchSchedules(signal)).map(async (schedule) => {
    /** @type {Batch | void} */
    const latest = await request(`batches/${schedule.latest_batch_id}`, { signal }).catch(
      unlessGone,
    );
    const name = latest
      ? element("button", { dir: "auto", onclick: () => show(latest.id) }, latest.name)
      : element("span", {}, schedule.name);
    return scheduleView(schedule, () => drawSchedules(signal, show), name);
  });
  const heading = views.length > 0 ? [element("h3", {}, say("schedules"))] : [];
  byId("schedules", HTMLElement).replaceChildren(...heading, ...(await Promise.all(views)));
}

/**
 * @param {Batch} batch
 * @param {AbortSignal} signal
 */
export async function offerSchedule(batch, signal) {
  const ids = [batch.id, batch.retry_of, batch.first_id];
  const own = (await fetchSchedules(signal)).find((it) =>
    [it.name, it.batch_id, it.latest_batch_id].some((id) => ids.includes(id)),
  );
  const redraw = () => offerSchedule(batch, signal);
  byId("batch-schedule", HTMLElement).replaceChildren(...(own ? [scheduleView(own, redraw)] : []));
  form.hidden = own !== undefined;
  if (days.length === 0) days.append(...choices());
  form.onsubmit = async (event) => {
    event.preventDefault();
    const [hour, minute] = byId("schedule-time", HTMLInputElement).value.split(":").map(Number);
    const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
    const body = { batch_id: batch.id, cron: `${minute} ${hour} ${days.value}`, timezone };
    await request(`schedules/${batch.first_id}`, { method: "PUT", body });
    await redraw();
  };
}

/** Each value is the last three fields of a cron. */
function choices() {
  const weekly = [1, 2, 3, 4, 5, 6, 7].map((day) => {
    // That year began on a Monday.
    const name = new Date(2024, 0, day).toLocaleDateString(locale, { weekday: "long" });
    return element("option", { value: `* * ${day % 7}` }, say("weekly", name));
  });
  return [
    ...weekly,
    element("option", { value: "* * *" }, say("daily")),
    element("option", { value: "1 * *" }, say("monthly")),
  ];
}
