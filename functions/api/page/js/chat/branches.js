// A chat's runs form a tree. Each function takes those that are loaded, oldest first.

/**
 * A run and its ancestors, oldest first.
 * @param {Run[]} runs
 * @param {Run | undefined} leaf
 */
export function branchTo(runs, leaf) {
  let wanted = leaf?.id ?? null;
  const branch = [];
  for (const run of runs.toReversed()) {
    if (run.id !== wanted) continue;
    branch.push(run);
    wanted = run.parent_run_id;
  }
  return branch.reverse();
}

/**
 * The run, and those that go on from the same place.
 * @param {Run[]} runs
 * @param {Run} run
 */
export function versionsOf(runs, run) {
  return runs.filter((it) => it.parent_run_id === run.parent_run_id);
}

/**
 * Where the chat last stood among the run and its descendants.
 * @param {Run[]} runs
 * @param {Run} run
 */
export function newestUnder(runs, run) {
  const family = new Set([run.id]);
  let newest = run;
  for (const other of runs) {
    if (!family.has(other.parent_run_id ?? "")) continue;
    family.add(other.id);
    newest = other;
  }
  return newest;
}
