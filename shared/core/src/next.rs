//! What a worker does with a message, and which messages come next.

use std::time::Duration;

use crate::message::{BATCH_QUEUE, Message, Outgoing, TURN_QUEUE, VALIDATE_QUEUE};
use crate::run::{Call, Run};
use crate::time::Time;
use crate::work::Work;

/// A [short](crate::fact::Permit::is_short) call that has not ended by then logs its claim.
pub const CLAIM_AFTER: Duration = Duration::from_secs(2);
/// How long the gate holds back a further message for such a call, so that it finds the claim.
const REPEAT_DELAY: Duration = Duration::from_secs(3);

/// What a worker does before it sends the next messages.
pub enum Task<'a> {
    /// Claim the work and do it.
    Claim,
    /// Begin it, and log the claim with the first report, which saves a write. Only for work that may be done
    /// twice until then: a check has no effect, a step reports its prompt before it asks the model, and a short call only reads.
    /// A redelivery claims first, so that work which kills its worker is counted.
    RunUnclaimed,
    /// The run was cancelled, and this call's provider must be told.
    CancelJob(&'a Call),
    /// Look at this call's child, and do what [`child_task`] says until that is nothing. Each part may be
    /// done twice, so it needs no claim.
    FollowChild(&'a Call),
    /// The work is done, or is another function's.
    Nothing,
}

/// The next thing to do for a call that a child run does.
pub enum ChildTask {
    /// Write the child's first entry.
    Open,
    /// Log that in the parent.
    Start,
    /// Log the child's result in the parent.
    End,
    /// Its call has been closed without it.
    Cancel,
}

pub fn child_task(parent: &Run, call: &Call, child: Option<&Run>) -> Option<ChildTask> {
    let Some(child) = child else {
        return parent.is_pending(&call.work()).then_some(ChildTask::Open);
    };
    match (&call.result, child.is_finished()) {
        (Some(_), is_finished) => (!is_finished).then_some(ChildTask::Cancel),
        (None, _) if !call.has_child() => Some(ChildTask::Start),
        (None, is_finished) => is_finished.then_some(ChildTask::End),
    }
}

/// What has just happened.
#[derive(Clone, Copy)]
pub enum Trigger<'a> {
    /// The run was started, answered, expired or cancelled from outside.
    Changed,
    /// The reader of `queue` is done with its message for `work`.
    Handled {
        queue: &'a str,
        work: &'a Work,
        /// The reader's own attempt, even if its claim lost.
        attempt: &'a str,
        /// The end of the lease of another attempt that has the work.
        renewed_until: Time,
    },
    /// `turn` has looked at this child for its parent.
    Followed,
    /// `turn` has got [`Message::SendNotices`].
    NoticesRequested,
    /// `sweep` takes the messages for this work to be lost.
    Lost(&'a [Work]),
}

pub fn task<'a>(
    run: &'a Run,
    queue: &str,
    work: &Work,
    is_redelivery: bool,
    now: Time,
) -> Task<'a> {
    if run.queue_of(work) != Some(queue) {
        Task::Nothing
    } else if let Some(call) = run.call_of(work).filter(|call| call.is_delegated()) {
        Task::FollowChild(call)
    } else if let Some(call) = run.cancelled_job(work) {
        Task::CancelJob(call)
    } else if !run.is_pending(work) {
        Task::Nothing
    } else if !is_redelivery && run.is_untouched(work) && claim_can_wait(run, work, now) {
        Task::RunUnclaimed
    } else {
        Task::Claim
    }
}

fn claim_can_wait(run: &Run, work: &Work, now: Time) -> bool {
    match work {
        Work::Check(_) => true,
        // At a limit the claim comes first: it logs the limit, and the prompt must mention that.
        Work::Step(_) => run.limit_reached(now).is_none(),
        Work::Call(_) => run.call_of(work).is_some_and(Call::is_short),
    }
}

/// All that must be sent after `trigger`. A worker sends it before it acknowledges its message.
pub fn next_messages(run: &Run, trigger: Trigger, now: Time) -> Vec<Outgoing> {
    let from_outside = |work| message_for(run, work, None);
    match trigger {
        Trigger::Changed => {
            let new = run.pending().into_iter();
            let new = new.filter(|work| run.is_untouched(work));
            let works = new.chain(run.cancelled_jobs().map(Call::work));
            works.map(from_outside).chain(ask_turn(run)).collect()
        }
        Trigger::Handled {
            queue,
            work,
            attempt,
            renewed_until,
        } => after_work(run, queue, work, attempt, renewed_until, now),
        Trigger::Followed => {
            let first = Work::Step(1);
            let is_new = run.is_unclaimed(&first);
            Vec::from_iter(is_new.then(|| from_outside(first)))
        }
        Trigger::NoticesRequested => notices(run),
        Trigger::Lost(works) => works.iter().cloned().map(from_outside).collect(),
    }
}

fn after_work(
    run: &Run,
    queue: &str,
    work: &Work,
    attempt: &str,
    renewed_until: Time,
    now: Time,
) -> Vec<Outgoing> {
    let is_gate = queue == VALIDATE_QUEUE;
    // Only the attempt that passed a call knows that no message for it is under way.
    let is_repeat = is_gate && run.attempts(work).holder.as_deref() != Some(attempt);
    let to = |work: &Work| {
        let mut message = message_for(run, work.clone(), Some(queue));
        let is_short = run.call_of(work).is_some_and(Call::is_short);
        if is_repeat && is_short && run.is_unclaimed(work) {
            message.delay = REPEAT_DELAY;
        }
        message
    };
    if run.cancelled_job(work).is_some() {
        return Vec::from_iter(is_gate.then(|| to(work)));
    }
    let mut messages = if !run.is_pending(work) {
        // Only direct successors that nobody has claimed, so that duplicates die out.
        let pending = run.pending();
        let is_next = |next: &&Work| follows(run, next, work) && run.is_untouched(next);
        pending.iter().filter(is_next).map(to).collect()
    } else if is_gate || run.queue_of(work) == Some(queue) {
        // Still pending, so it is sent again for when its pause or lease ends. The gate also forwards an approved call here.
        let delay = run.attempts(work).until.max(renewed_until).since(now);
        let mut message = to(work);
        message.delay = message.delay.max(delay);
        vec![message]
    } else {
        return Vec::new();
    };
    match queue {
        TURN_QUEUE => messages.extend(notices(run)),
        _ => messages.extend(ask_turn(run)),
    }
    messages
}

/// Only the gate starts an executor, which may then send to itself. Others go by way of the gate.
fn message_for(run: &Run, work: Work, sender: Option<&str>) -> Outgoing {
    let own = run.queue_of(&work).filter(|own| {
        !matches!(work, Work::Call(_)) || [Some(VALIDATE_QUEUE), Some(*own)].contains(&sender)
    });
    let id = run.id.clone();
    about(
        run,
        own.unwrap_or(VALIDATE_QUEUE),
        Message::Work { run: id, work },
    )
}

fn follows(run: &Run, next: &Work, done: &Work) -> bool {
    let last = run.steps.len();
    match (done, next) {
        (Work::Step(step), Work::Check(_) | Work::Step(_)) => *step == last,
        (Work::Check(step), Work::Call(_) | Work::Step(_)) => *step == last,
        (Work::Call(id), Work::Step(_)) => run.last_calls().any(|call| call.id == *id),
        // A child's end makes room for one that waits.
        (Work::Call(_), Work::Call(_)) => {
            let delegated = |work| run.call_of(work).filter(|call| call.is_delegated());
            delegated(done).is_some_and(|call| call.result.is_some()) && delegated(next).is_some()
        }
        _ => false,
    }
}

fn notices(run: &Run) -> Vec<Outgoing> {
    let mut messages = Vec::new();
    let batch_has_news =
        (run.is_finished() && !run.is_child()) || run.throttled_until > run.updated_at;
    if let Some((id, slot)) = run.options.origin.item().filter(|_| batch_has_news) {
        let slot = Some(slot);
        messages.push(Outgoing::to(BATCH_QUEUE, Message::Batch { id, slot }));
    }
    if let Some((parent, call_id)) = run.id.started_by().filter(|_| run.is_finished()) {
        let work = Work::Call(call_id);
        messages.push(about(run, TURN_QUEUE, Message::Work { run: parent, work }));
    }
    messages.extend(run.notice_id().map(Outgoing::notice));
    messages
}

fn ask_turn(run: &Run) -> Option<Outgoing> {
    let request = || about(run, TURN_QUEUE, Message::SendNotices(run.id.clone()));
    (!notices(run).is_empty()).then(request)
}

fn about(run: &Run, queue: &str, message: Message) -> Outgoing {
    Outgoing {
        is_background: run.options.origin.policy().is_background,
        ..Outgoing::to(queue, message)
    }
}
