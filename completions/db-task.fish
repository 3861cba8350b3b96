# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_db_task_global_optspecs
    string join \n by= project-key= json h/help V/version
end

function __fish_db_task_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_db_task_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_db_task_using_subcommand
    set -l cmd (__fish_db_task_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c db-task -n "__fish_db_task_needs_command" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_needs_command" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_needs_command" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c db-task -n "__fish_db_task_needs_command" -s V -l version -d 'Print version'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "init" -d 'Choose a preset, and write a commented .dev-board.toml; optional'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "add" -d 'Add a ticket, and print its id'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "move" -d 'Record an event, if the rules allow it'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "assign" -d 'Give a ticket an owner'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "edit" -d 'Change a ticket\'s text, priority or dependencies'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "list" -d 'List tickets'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "show" -d 'Show a ticket with its articles and legal moves, or the whole board'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "log" -d 'Show the events of a ticket, or of all'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "next" -d 'Brief on the best ready ticket, or say why there is none'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "verify" -d 'Run a branch\'s tests in a clean worktree: VERIFIED, REJECTED or CANNOT EVALUATE'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "steer" -d 'Leave a direction for whoever holds a ticket'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "checkpoint" -d 'Record the current commit as a unit of work, once all directions are acknowledged'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "run" -d 'Work through the ready tickets unattended, with any command-line agent'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "iteration" -d 'Open, renew or close the iteration, under the preset batches'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "batch" -d 'Add a batch or move it on, under the preset batches'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "check" -d 'Give the doctor\'s findings in plain words, or with --json for CI'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "doctor" -d 'Find stranded tickets, broken rows and hand edits'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "ship" -d 'Say whether a release may go out: CLEAR, BLOCKED or CANNOT EVALUATE'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "render" -d 'Write BOARD.md, a copy of the journal and any ROADMAP.md into the checkout'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "migrate" -d 'Adopt a hand-written board or another journal as this project\'s board'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "join" -d 'Add to the board all that a second journal has, renumbering ids that collide'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "repair" -d 'Make a damaged journal usable again, keeping the original'
complete -c db-task -n "__fish_db_task_using_subcommand init" -l preset -d 'Which gates apply: default (all), solo (claim, then close), app-team (all, with roles) or batches' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l prefix -d 'The start of new ids [default: TASK]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l roadmap-limit -d 'Under batches, how many may be on the roadmap [default: 5]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l test -d 'The command that runs the tests' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand init" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand add" -l title -d 'What is to be done' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l acceptance -d 'How to tell that it is done' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l depends -d 'The tickets that must be merged first, as A,B; empty for none' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l priority -d 'From 0 (first) to 4, or critical, high, medium, low, backlog [default: 2]' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l owner -d 'Who should do it' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l batch -d 'The batch that it belongs to' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l spec -d 'Where it is specified' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l feature -d 'The feature that it is part of' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l estimate -d 'How large it is' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l notes -d 'Anything else' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l invariant -d 'What must stay true; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l rollback -d 'How to undo it' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l file -d 'A file that it touches; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l goal -d 'Take its title and acceptance criteria from a goal, which becomes its linked article' -r -F
complete -c db-task -n "__fish_db_task_using_subcommand add" -l status -d 'How it starts' -r -f -a "todo\t''
blocked\t''"
complete -c db-task -n "__fish_db_task_using_subcommand add" -l reason -d 'Why it starts blocked' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand add" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand move" -l detail -d 'A reason or remark' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l to -d 'With review: who is asked' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l commit -d 'With approve: the commit that you read. With merge: where a squash or rebase put the work, if it is not found. With verify: the work' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l lease-seconds -d 'With claim: how long it lasts after the holder\'s last move [default: 4 hours]' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand move" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l to -d 'Its new owner' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand assign" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l title -d 'What is to be done' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l acceptance -d 'How to tell that it is done' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l depends -d 'The tickets that must be merged first, as A,B; empty for none' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l priority -d 'From 0 (first) to 4, or critical, high, medium, low, backlog [default: 2]' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l owner -d 'Who should do it' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l batch -d 'The batch that it belongs to' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l spec -d 'Where it is specified' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l feature -d 'The feature that it is part of' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l estimate -d 'How large it is' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l notes -d 'Anything else' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l invariant -d 'What must stay true; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l rollback -d 'How to undo it' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l file -d 'A file that it touches; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand edit" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand list" -l status -d 'Only these statuses, as A,B' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l owner -d 'Only this owner\'s' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l format -d 'How to print them' -r -f -a "text\t''
csv\t''
json\t''"
complete -c db-task -n "__fish_db_task_using_subcommand list" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l ready -d 'Only those that can be claimed now'
complete -c db-task -n "__fish_db_task_using_subcommand list" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand list" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand show" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand show" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand show" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand show" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand log" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand log" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand log" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand log" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand next" -l lease-seconds -d 'How long the claim lasts after the holder\'s last move [default: 4 hours]' -r
complete -c db-task -n "__fish_db_task_using_subcommand next" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand next" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand next" -l claim -d 'Claim it too, so that no one else gets it'
complete -c db-task -n "__fish_db_task_using_subcommand next" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand next" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l branch -d 'The branch that holds the work' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l base -d 'The branch that it will be merged into [default: the integration branch]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l test -d 'Run this instead of the configured command; a pass is then at most static only' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l timeout -d 'End the run after this long, as 90s or 10m [default: 30m]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l docs-only -d 'Run no tests, for a branch that changes only documents; it counts only from a non-worker'
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand verify" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand steer" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand steer" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand steer" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand steer" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand steer" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l summary -d 'What the commit does, in one line' -r
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l ack -d 'Acknowledge these directions, as A,B; without a value, all that there are' -r
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l test -d 'Run this instead of the configured test command' -r
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l no-test -d 'Run no tests, and record not-run'
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand checkpoint" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand run" -l agent -d 'The command that does a ticket\'s work and commits it, in that ticket\'s worktree' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l reviewer -d 'The command that reviews and then tries the work: exit 0 approves, 1 asks for changes [default: stop in review]' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l notify -d 'A command that is given a tracking note for each change of state' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l jobs -d 'How many tickets to work on at once' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l attempts -d 'How often a ticket\'s work may fail before it is blocked' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l timeout -d 'The limit for each run of one of those commands' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand run" -l dry-run -d 'Say which tickets would be taken, and run nothing'
complete -c db-task -n "__fish_db_task_using_subcommand run" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand run" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -f -a "open" -d 'Open the iteration, and become its one writer'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -f -a "renew" -d 'Renew the writer\'s lease, or take over one that has lapsed'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and not __fish_seen_subcommand_from open renew close" -f -a "close" -d 'Close the iteration'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from open" -l branch -d 'The branch that its work goes on [default: the current one]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from open" -l lease-seconds -d 'How long the writer\'s lease lasts [default: 12 hours]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from open" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from open" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from open" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from open" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from renew" -l lease-seconds -d 'How long the writer\'s lease lasts [default: 12 hours]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from renew" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from renew" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from renew" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from renew" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from close" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from close" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from close" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand iteration; and __fish_seen_subcommand_from close" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "add" -d 'Add a batch, and print its id'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "estimate" -d 'Say how large it is'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "roadmap" -d 'Commit to it'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "start" -d 'Make it the one active batch'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "handover" -d 'Ask for review, once all its tasks are done'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "accept" -d 'Accept it, as someone who did not work on it'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "request-changes" -d 'Send it back, which adds a task for the rework'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "complete" -d 'Finish it, with a report and a changelog entry'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "block" -d 'Say that it cannot go on'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "unblock" -d 'Return it to where it was'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and not __fish_seen_subcommand_from add estimate roadmap start handover accept request-changes complete block unblock cancel" -f -a "cancel" -d 'Give it up, with its unfinished tasks'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l title -d 'What is to be done' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l acceptance -d 'How to tell that it is done' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l depends -d 'The tickets that must be merged first, as A,B; empty for none' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l priority -d 'From 0 (first) to 4, or critical, high, medium, low, backlog [default: 2]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l owner -d 'Who should do it' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l batch -d 'The batch that it belongs to' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l spec -d 'Where it is specified' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l feature -d 'The feature that it is part of' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l estimate -d 'How large it is' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l notes -d 'Anything else' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l invariant -d 'What must stay true; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l rollback -d 'How to undo it' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l file -d 'A file that it touches; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from estimate" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from estimate" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from estimate" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from estimate" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from roadmap" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from roadmap" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from roadmap" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from roadmap" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from roadmap" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from roadmap" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from start" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from start" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from start" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from start" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from start" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from start" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from handover" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from handover" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from handover" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from handover" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from handover" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from handover" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from accept" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from accept" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from accept" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from accept" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from accept" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from accept" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from request-changes" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from request-changes" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from request-changes" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from request-changes" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from request-changes" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from request-changes" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l report -d 'What came of it' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l report-file -d 'Read the report from a file' -r -F
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l changelog -d 'One line for users' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from complete" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from block" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from block" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from block" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from block" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from block" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from block" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from unblock" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from unblock" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from unblock" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from unblock" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from unblock" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from unblock" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from cancel" -l detail -l reason -d 'A reason or remark; block, cancel and request-changes need one' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from cancel" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from cancel" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from cancel" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from cancel" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand batch; and __fish_seen_subcommand_from cancel" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand check" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand check" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand check" -l git -d 'Also hold the checkout against the iteration, and the committed journal against its past'
complete -c db-task -n "__fish_db_task_using_subcommand check" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand check" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l quiet -d 'Print nothing unless there is an anomaly'
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand ship" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand ship" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand ship" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand ship" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand render" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand render" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand render" -l check -d 'Write nothing, and exit 1 unless all are current'
complete -c db-task -n "__fish_db_task_using_subcommand render" -l force -d 'Overwrite files that were edited by hand'
complete -c db-task -n "__fish_db_task_using_subcommand render" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand render" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand join" -l from -d 'Join the journal under this key, and find its articles from now on' -r
complete -c db-task -n "__fish_db_task_using_subcommand join" -l separate -d 'Join nothing: this earlier key of the checkout is another project\'s' -r
complete -c db-task -n "__fish_db_task_using_subcommand join" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand join" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand join" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand join" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand repair" -l by -l author -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand repair" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand repair" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand repair" -s h -l help -d 'Print help'
