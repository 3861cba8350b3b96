//! What reaches an agent: the ticket, answers, and its own plan.

use insta::assert_snapshot;

use super::{project, steady};

#[test]
fn every_phase_has_the_description_the_goal_and_the_decisions() {
    let run = project(
        r#"printf '## %s\n%s\n' Objective Export. 'Success criteria' '- It opens' Verification 'Open it in calc.' Boundaries 'No new crate.' 'Stop conditions' None. > ~/goal.md
        db-task add --goal ~/goal.md --description 'Accounts asked for it.' >/dev/null; db-task decide TASK-1 'Use semicolons' >/dev/null
        run --plan >/dev/null
        for phase in investigate plan implement review qa; do
            for words in 'Accounts asked' 'in calc' 'No new crate' 'Use semicolons'; do grep -q "$words" ~/input-TASK-1:$phase-1; done
        done; xargs < ~/calls"#,
    );
    assert_eq!(
        run.ok(),
        "TASK-1:investigate TASK-1:plan TASK-1:implement TASK-1:review TASK-1:qa\n"
    );
}

#[test]
fn an_answer_reaches_the_agent_by_unblock_reply_or_comment() {
    let run = project(
        r#"add Unblocked; add Replied; add Unanswered
        script '*:implement) if [ $round = 1 ]; then echo "**DEVBOARD-BLOCKED:** which limit?"; else work $DEV_BOARD_TASK; fi;;'
        run >/dev/null; db-task comment TASK-1 'Count bytes' --by lead >/dev/null; db-task unblock TASK-1 'Use 1 MiB' --by lead >/dev/null
        db-post --parent $(db-search --threads --task TASK-2) --author lead --subject 'Re: limit' --body-text 'Use 2 MiB' >/dev/null
        run; for id in 1 2; do sed -n '/^## Earlier blocks/,/^## Coll/p' ~/input-TASK-$id:implement-2; done; grep -c MiB ~/input-TASK-[12]:qa-1"#,
    );
    assert_snapshot!(steady(&run), @"
    closed 2 tickets: TASK-1 TASK-2
    1 ticket not done:
      TASK-3 blocked: the agent said: which limit?
    exit 1
    ## Earlier blocks, and their answers

    It was blocked: the agent said: which limit?
    lead answered: Use 1 MiB

    ## Comments and replies, oldest first

    … lead: Count bytes
    > Count bytes

    ## Colleagues' notes (db-search --read ID)
    ## Earlier blocks, and their answers

    It was blocked: the agent said: which limit?

    ## Comments and replies, oldest first

    … lead: Re: limit
    > Use 2 MiB

    ## Colleagues' notes (db-search --read ID)
    ~/input-TASK-1:qa-1:1
    ~/input-TASK-2:qa-1:1
    ");
}

#[test]
fn a_plan_maps_every_criterion_and_qa_results_are_kept() {
    let run = project(
        r#"add Whole --acceptance 'It must round'; add Gappy --acceptance 'It must round'
        script '*:investigate) work junk; echo "calc.py has no tests.";;
            *:plan) { echo "- C1: edit calc.py"; [ $step:$round != TASK-1:plan:2 ] || echo "- C2: add round()"; } > $DEV_BOARD_WORKLOG/PLAN.md;;
            TASK-1:implement) work one $round; echo Done.;;
            *:qa) echo "Tried 0.5 in round $round." > $DEV_BOARD_WORKLOG/HOLDOUT_QA_RESULTS.md; [ $round = 2 ] || exit 1;;'
        run --plan; grep TASK-1 ~/told | head -3; test ! -e junk; tail -1 ~/input-TASK-1:plan-2
        sed -n '/^## Investigation/,/^## Your/p' ~/input-TASK-1:implement-1; grep -c 'calc.py' ~/input-TASK-1:qa-1 || true
        ls worklogs/task-1-whole | xargs; cat worklogs/task-1-whole/HOLDOUT_QA_RESULTS.md; db-task log TASK-1 --json | grep -o 'Tried 0.5' | wc -l"#,
    );
    assert_snapshot!(steady(&run), @"
    closed 1 ticket: TASK-1
    1 ticket not done:
      TASK-2 blocked: its plan maps no work to C2
    exit 1
    TASK-1: investigating
    TASK-1: planning
    TASK-1: implementing
    The last try was refused, because its plan maps no work to C2.
    ## Investigation

    calc.py has no tests.

    ## Plan

    - C1: edit calc.py
    - C2: add round()

    ### Criteria and their work

    - C1 (It must work): C1: edit calc.py
    - C2 (It must round): C2: add round()

    ## Your part: implement
    0
    HOLDOUT_QA.md HOLDOUT_QA_RESULTS.md INVESTIGATION.md JUDGMENT.md MEMORY.md NEXT.md PLAN.md SPEC.md SUMMARY.md WORKLOG.md work.yml
    ## Round 1

    holdout QA asked for changes

    Tried 0.5 in round 1.

    ## Round 2

    holdout QA passed by its exit code alone, and printed nothing

    Tried 0.5 in round 2.
    2
    ");
}

#[test]
fn work_outside_the_named_files_blocks_until_they_are_named() {
    let run = project(
        r#"add Drifts --file calc.py; add Keeps --file src/ --file '*.md'
        script 'TASK-1:implement) work calc.py; work other.py;; TASK-2:implement) mkdir src; work src/a.py; work NOTES.md;;'
        run; db-task edit TASK-1 --file calc.py --file other.py >/dev/null; db-task unblock TASK-1 >/dev/null; run"#,
    );
    assert_snapshot!(steady(&run), @"
    closed 1 ticket: TASK-2
    1 ticket not done:
      TASK-1 blocked: its branch changes other.py, which the ticket does not name; allow that with db-task edit TASK-1 --file, or say what to undo when you unblock it
    exit 1
    closed 1 ticket: TASK-1
    0 tickets not done
    ");
}

#[test]
fn the_same_failure_twice_blocks_and_a_new_one_earns_another_attempt() {
    let run = project(
        r#"add Same; add Varies
        script 'TASK-1:implement) work broken $round;; TASK-2:implement) echo "step $round failed"; exit 3;;' 'on_test() { echo "in $PWD, 0.$$s"; }'
        run; grep -c TASK-1 ~/calls; grep -c TASK-2 ~/calls; grep -c 'TASK-2: implementing' ~/told"#,
    );
    assert_snapshot!(steady(&run), @"
    closed 0 tickets
    2 tickets not done:
      TASK-1 blocked: it failed twice in the same way: 0 passed, 1 failed
      TASK-2 blocked: every attempt failed (3); the last: the agent exited 3
    exit 1
    2
    3
    1
    ");
}

#[test]
fn a_chore_with_nothing_to_commit_goes_to_a_person() {
    let run = project(
        r#"add Rotate --type chore; script '*:implement) echo The key is rotated.;;'
        run; git branch; db-task log TASK-1 | grep -c 'key is rotated'; db-task approve TASK-1 --by lead >/dev/null; db-task list"#,
    );
    assert_snapshot!(steady(&run), @"
    closed 0 tickets
    1 ticket not done:
      TASK-1 is in review, for a person to judge
    exit 1
    * main
    1
    TASK-1  P2  done  runner  Rotate (chore)
    ");
}
