//! Judges a branch: at its exact commit, in a clean checkout, against its base.

use super::facts::is_part_of_merge;
use super::request::now;
use crate::git::{CommitId, Git};
use crate::secrets::redact;
use crate::suite::{Commands, Judgement, Verdict};
use crate::tasks::repository::{Repository, Search, is_document};
use crate::tasks::{
    Actor, Basis, Change, Event, Evidence, Preset, Provenance, Recorded, Request, TaskBoard,
    TaskError, TestRun, Ticket, TicketId, TicketStatus, Tickets, Warning, Work,
};

/// What to verify, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The branch that holds the work, or any other name of its last commit.
    pub branch: String,
    /// What it is compared with; by default the integration branch.
    pub base: Option<String>,
    /// A command to run instead of the configured one.
    pub test: Option<String>,
    /// Run no tests.
    pub docs_only: bool,
}

impl VerifyOptions {
    /// By the configured command, against the integration branch.
    pub fn of(branch: impl Into<String>) -> Self {
        Self { branch: branch.into(), base: None, test: None, docs_only: false }
    }
}

/// A verdict with its evidence. Secrets in it are masked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict.
    pub verdict: Verdict,
    /// Why, in one sentence.
    pub reason: String,
    /// What it is about, and what stands behind it.
    pub basis: Basis,
    /// The end of what the command printed, unless it passed.
    pub output: String,
    /// Whether the run was ended before it finished.
    pub is_stopped: bool,
}

impl Outcome {
    /// The commit that was judged.
    pub fn commit(&self) -> Option<&CommitId> {
        let tested = self.basis.evidence.run().map(|run| &run.commit);
        tested.or(self.basis.work.as_ref().map(|work| &work.commit))
    }

    /// How the tests are weaker than those of the base.
    pub fn losses(&self) -> &[String] {
        self.basis.evidence.run().map_or(&[], |run| &run.losses)
    }

    /// For what is found without running anything.
    pub(crate) fn inspected(verdict: Verdict, reason: impl AsRef<str>, work: Option<Work>) -> Self {
        let basis = Basis { work, evidence: Evidence::Inspected };
        Self {
            verdict,
            reason: redact(reason.as_ref()),
            basis,
            output: String::new(),
            is_stopped: false,
        }
    }

    fn with_evidence(mut self, evidence: Evidence) -> Self {
        self.basis.evidence = evidence;
        self
    }
}

/// What is to be run, and where.
struct Plan {
    /// `None` for a merged ticket whose verdict never named its work.
    work: Option<Work>,
    /// The work's last commit, or the integration branch once that holds it.
    commit: CommitId,
    /// A commit without the work.
    control: Option<CommitId>,
}

impl TaskBoard {
    /// Judges a branch, without touching the user's work tree or the journal. Given a ticket, it
    /// first makes sure that the ticket could take a verdict, so as not to run a suite in vain.
    pub fn verify(
        &self,
        options: &VerifyOptions,
        id: Option<&TicketId>,
    ) -> Result<Outcome, TaskError> {
        let tickets = self.tickets()?;
        let ticket = id
            .map(|id| tickets.get(id).ok_or_else(|| TaskError::Unknown(id.clone())))
            .transpose()?;
        if let Some(ticket) = ticket {
            self.check_takes_verdict(ticket)?;
        }
        let branch = options.branch.strip_prefix("origin/").unwrap_or(&options.branch).parse().ok();
        let plan = match self
            .with_origin(branch.as_ref(), |repository| self.plan(repository, options, ticket))?
        {
            Ok(plan) => plan,
            Err(outcome) => return Ok(*outcome),
        };
        self.warn_of_untested_changes(&plan)?;
        let repository = self.repository()?;
        if options.docs_only {
            return self.exempt(&repository, &tickets, plan);
        }
        let config = repository.config()?;
        let Some(commands) = config.commands(options.test.as_deref()) else {
            let reason = format!(
                "no test command is given: commit one as `test` in .dev-board.toml on {}, or pass --test",
                repository.integration
            );
            let outcome = Outcome::inspected(Verdict::Unrunnable, reason, plan.work);
            return Ok(outcome.with_evidence(Evidence::CouldNotRun { command: None }));
        };
        let mut judged =
            self.with_suite(&commands, |suite| suite.judge(&plan.commit, plan.control.as_ref()))?;
        let is_own = config.test.as_ref() == Some(&commands.test);
        let on_origin = repository.origins_config()?.and_then(|config| config.commands(None));
        if is_own
            && on_origin
                .is_some_and(|agreed| Commands { timeout: commands.timeout, ..agreed } != commands)
        {
            let integration = &repository.integration;
            judged.losses.push(format!(
                "the test command on the local {integration} is not the one on origin"
            ));
        }
        self.outcome(judged, &commands, is_own, plan)
    }

    /// The best of verdicts, from anyone: whether this actor's will count depends on the command.
    fn check_takes_verdict(&self, ticket: &Ticket) -> Result<(), TaskError> {
        let commit = "0000".parse().expect("these are hex digits");
        let run = TestRun {
            commit,
            tree: None,
            command: String::new(),
            counts: None,
            losses: Vec::new(),
        };
        let best = Change::Verified(Box::new(Basis { work: None, evidence: Evidence::Ran(run) }));
        self.check_move(
            Tickets::decide_verdict,
            &Event { ts: Some(now()), ..Event::new(&ticket.id, best, Provenance::Cli) },
        )
    }

    /// What to run, or the outcome if that is plain without running anything.
    fn plan(
        &self,
        repository: &Repository<'_>,
        options: &VerifyOptions,
        ticket: Option<&Ticket>,
    ) -> Result<Result<Plan, Box<Outcome>>, TaskError> {
        let (git, name, integration) = (repository.git, &options.branch, &repository.integration);
        let stop = |verdict, reason: String, work| {
            Ok(Err(Box::new(Outcome::inspected(verdict, reason, work))))
        };
        let Some(mut work) = repository.work_named(name)? else {
            return stop(
                Verdict::Rejected,
                format!("there is no branch {name}, here or on origin"),
                None,
            );
        };
        let base_name = options.base.as_deref().unwrap_or(integration.as_str());
        let bases = match &options.base {
            Some(base) if *base != integration.as_str() => {
                Vec::from_iter(repository.work_named(base)?.map(|base| base.commit))
            }
            _ => repository.tips.clone(),
        };
        if bases.is_empty() {
            return stop(
                Verdict::Unknown,
                format!("there is no base branch {base_name}; name it with --base"),
                None,
            );
        }
        if let Some(ticket) = ticket.filter(|ticket| ticket.status.is_merged()) {
            return Ok(plan_for_merged(repository, ticket, &work)?.ok_or_else(|| {
                let reason = format!(
                    "the ticket is merged, and {name} is not what was merged: verify {integration}"
                );
                Box::new(Outcome::inspected(Verdict::Unknown, reason, None))
            }));
        }
        let Some(mut base) = git.fork_point(&work.commit, &bases)? else {
            return stop(
                Verdict::Rejected,
                format!("{name} shares no history with {base_name}"),
                Some(work),
            );
        };
        let has_changes =
            |base: &CommitId| Ok::<_, TaskError>(git.tree(base)? != git.tree(&work.commit)?);
        if has_changes(&base)? {
            // Whatever it is compared with, what will land is all that the integration branch lacks.
            let unmerged = if repository.tips.is_empty() {
                None
            } else {
                git.fork_point(&work.commit, &repository.tips)?
            };
            match unmerged {
                Some(fork) if has_changes(&fork)? => base = fork,
                _ => work.has_chosen_base = true,
            }
        } else if let Some(earlier) = ticket.and_then(|ticket| ticket.last_work.as_ref())
            && let Some(plan) = plan_for_landed(repository, earlier, &work)?
        {
            return Ok(Ok(plan));
        } else if ticket.is_some_and(|ticket| ticket.status == TicketStatus::Review) {
            // Recording a rejection would cost the ticket its review, for a mistyped name.
            return stop(
                Verdict::Unknown,
                format!("{name} does not hold the work under review"),
                None,
            );
        } else {
            let reason = format!(
                "{name} changes no file beyond {base_name}: commit the work, or if it is merged already, have a \
                 non-worker verify it with --base COMMIT_BEFORE_IT"
            );
            return stop(Verdict::Rejected, reason, Some(work));
        }
        work.diff = Some(repository.diff(base.clone(), &work.commit)?);
        Ok(Ok(Plan { commit: work.commit.clone(), control: Some(base), work: Some(work) }))
    }

    fn warn_of_untested_changes(&self, plan: &Plan) -> Result<(), TaskError> {
        let Some(Work { branch: Some(branch), diverged_tip, .. }) = &plan.work else {
            return Ok(());
        };
        if diverged_tip.is_some() {
            self.warnings.warn(Warning::Diverged(branch.clone()));
        }
        let Ok(top) = self.git_work_tree() else { return Ok(()) };
        let status = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"];
        if Git(top).current_branch()?.as_ref() == Some(branch)
            && !Git(top).read(&status)?.is_empty()
        {
            self.warnings.warn(Warning::Uncommitted);
        }
        Ok(())
    }

    /// `--docs-only`. On code it is no more than the actor's word.
    fn exempt(
        &self,
        repository: &Repository<'_>,
        tickets: &Tickets,
        plan: Plan,
    ) -> Result<Outcome, TaskError> {
        let changed = match &plan.work {
            Some(Work { commit, diff: Some(diff), .. }) => {
                repository.git.changed_paths(diff.base.as_str(), commit.as_str())?
            }
            _ => vec!["files that are not known".to_owned()],
        };
        let (verdict, reason, evidence) = match changed.iter().find(|path| !is_document(path)) {
            None => (
                Verdict::Verified,
                "the branch changes only documents".to_owned(),
                Evidence::DocsOnly,
            ),
            Some(code)
                if tickets.settings.preset != Preset::AppTeam
                    && self.has_tests(repository, tickets)? =>
            {
                (
                    Verdict::Unrunnable,
                    format!("--docs-only ran no tests, and the branch changes {code}"),
                    Evidence::Asserted,
                )
            }
            Some(_) => {
                let reason = "the branch changes files, and --docs-only exempts it from tests";
                (Verdict::Verified, reason.to_owned(), Evidence::Asserted)
            }
        };
        Ok(Outcome::inspected(verdict, reason, plan.work).with_evidence(evidence))
    }

    fn outcome(
        &self,
        judged: Judgement,
        commands: &Commands,
        is_own: bool,
        plan: Plan,
    ) -> Result<Outcome, TaskError> {
        let run = self.test_run(&plan.commit, commands, &judged)?;
        let evidence = match judged.verdict {
            Verdict::Unrunnable | Verdict::Unknown if is_own => {
                Evidence::CouldNotRun { command: Some(run.command) }
            }
            _ if is_own => Evidence::Ran(run),
            _ => Evidence::RanOther(run),
        };
        let Judgement { verdict, reason, output, is_stopped, .. } = judged;
        Ok(Outcome {
            verdict,
            reason,
            basis: Basis { work: plan.work, evidence },
            output,
            is_stopped,
        })
    }

    /// Runs the tests at a commit, whatever that changes. `None` if there is no command to run.
    /// The control is where it left the integration branch, or `earlier` if it is on that branch.
    pub(crate) fn run_tests(
        &self,
        commit: &CommitId,
        test: Option<&str>,
        earlier: Option<CommitId>,
    ) -> Result<Option<(Judgement, TestRun)>, TaskError> {
        let repository = self.repository()?;
        let config = if repository.tips.is_empty() {
            repository.config_at(commit)?
        } else {
            repository.config()?
        };
        let Some(commands) = config.commands(test) else { return Ok(None) };
        let control = if repository.tips.is_empty() {
            None
        } else {
            repository.git.fork_point(commit, &repository.tips)?
        };
        let control = control.filter(|control| control != commit).or(earlier);
        let judged = self.with_suite(&commands, |suite| suite.judge(commit, control.as_ref()))?;
        let run = self.test_run(commit, &commands, &judged)?;
        Ok(Some((judged, run)))
    }

    /// Records a verdict on a ticket; `None` if nothing can be said of its work. A worker's pass
    /// counts only if it comes from the project's own test command.
    pub fn record_verdict(
        &self,
        id: &TicketId,
        by: &Actor,
        outcome: &Outcome,
    ) -> Result<Option<Recorded>, TaskError> {
        let basis = Box::new(outcome.basis.clone());
        let mut request = Request::noted(by, &outcome.reason);
        let change = match outcome.verdict {
            Verdict::Verified => Change::Verified(basis),
            Verdict::Unrunnable => Change::VerifiedStatic(basis),
            // A mistyped branch name is not recorded, since a rejection voids approvals.
            Verdict::Rejected if basis.work.is_none() && basis.evidence == Evidence::Inspected => {
                return Ok(None);
            }
            Verdict::Rejected => {
                request.output = Some(outcome.output.clone()).filter(|output| !output.is_empty());
                Change::Rejected(basis)
            }
            Verdict::Unknown => return Ok(None),
        };
        self.submit_to(Tickets::decide_verdict, &request.into_event(id, change)?, None).map(Some)
    }
}

/// A merged ticket is verified on the integration branch, whichever of that or its own work is named.
fn plan_for_merged(
    repository: &Repository<'_>,
    ticket: &Ticket,
    named: &Work,
) -> Result<Option<Plan>, TaskError> {
    let is_own_work = ticket.work().is_some_and(|work| work.commit == named.commit);
    let landed = match &ticket.landing {
        Some(landing) => repository.tip_holding(&landing.commit)?,
        None => None,
    };
    let holder = repository.tip_holding(&named.commit)?;
    let Some(tip) =
        landed.or(holder).or(repository.tips.first()).filter(|_| is_own_work || holder.is_some())
    else {
        return Ok(None);
    };
    let control = match ticket.landing.as_ref().and_then(|landing| landing.before.clone()) {
        Some(before) if repository.git.has(&before)? => Some(before),
        _ => None,
    };
    Ok(Some(Plan { work: ticket.work().cloned(), commit: tip.clone(), control }))
}

/// For a commit that the integration branch has already, as when a ticket's branch was merged before
/// the board was told. `None` if it does not hold the ticket's earlier work.
fn plan_for_landed(
    repository: &Repository<'_>,
    earlier: &Work,
    named: &Work,
) -> Result<Option<Plan>, TaskError> {
    let git = repository.git;
    let (entry, is_exact) = match repository.find(earlier, None, usize::MAX)? {
        Search::Absent => return Ok(None),
        Search::Found(entry) => {
            let later = repository.later_commit(earlier)?;
            let is_exact =
                later.map_or(Ok(true), |later| is_part_of_merge(repository, &later, &entry))?;
            (Some(entry), is_exact)
        }
        Search::Buried { .. } | Search::Altered(_) => (None, false),
    };
    if let Some(entry) = entry.filter(|_| is_exact) {
        let holds_work =
            named.commit == earlier.commit || git.descends(&named.commit, &entry.commit)?;
        let plan = Plan {
            work: Some(earlier.clone()),
            commit: named.commit.clone(),
            control: Some(entry.before),
        };
        return Ok(holds_work.then_some(plan));
    }
    // More came in than was verified, so this is new work, and needs a new approval.
    let Some(diff) = &earlier.diff else { return Ok(None) };
    if named.commit == earlier.commit || !git.descends(&named.commit, &earlier.commit)? {
        return Ok(None);
    }
    let work =
        Work { diff: Some(repository.diff(diff.base.clone(), &named.commit)?), ..named.clone() };
    Ok(Some(Plan {
        commit: named.commit.clone(),
        control: Some(diff.base.clone()),
        work: Some(work),
    }))
}
