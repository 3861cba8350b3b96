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

complete -c db-task -n "__fish_db_task_needs_command" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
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
complete -c db-task -n "__fish_db_task_needs_command" -f -a "doctor" -d 'Find stranded tickets, broken rows and hand edits'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "ship" -d 'Say whether a release may go out: CLEAR, BLOCKED or CANNOT EVALUATE'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "render" -d 'Write BOARD.md and a copy of the journal into the checkout'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "migrate" -d 'Adopt a hand-written board or another journal as this project\'s board'
complete -c db-task -n "__fish_db_task_needs_command" -f -a "repair" -d 'Make a damaged journal usable again, keeping the original'
complete -c db-task -n "__fish_db_task_using_subcommand init" -l preset -d 'Which gates apply: default (all), solo (claim, then close) or app-team (all, with roles)' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l prefix -d 'The start of new ids [default: TASK]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l test -d 'The command that runs the tests' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand init" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand init" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand add" -l title -d 'What is to be done' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l acceptance -d 'How to tell that it is done' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l depends -d 'The tickets that must be merged first, as A,B; empty for none' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l priority -d 'From 0 (first) to 4, or critical, high, medium, low, backlog [default: 2]' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l owner -d 'Who should do it' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l spec -d 'Where it is specified' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l feature -d 'The feature that it is part of' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l estimate -d 'How large it is' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l notes -d 'Anything else' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l invariant -d 'What must stay true; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l rollback -d 'How to undo it' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l file -d 'A file that it touches; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l status -d 'How it starts' -r -f -a "todo\t''
blocked\t''"
complete -c db-task -n "__fish_db_task_using_subcommand add" -l reason -d 'Why it starts blocked' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand add" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand add" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand move" -l detail -d 'A reason or remark' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l to -d 'With review: who is asked' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l commit -d 'With merge: the commit that holds the work after a squash or rebase' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l lease-seconds -d 'With claim: how long it lasts after the holder\'s last move [default: 4 hours]' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand move" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand move" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l to -d 'Its new owner' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand assign" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand assign" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l title -d 'What is to be done' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l acceptance -d 'How to tell that it is done' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l depends -d 'The tickets that must be merged first, as A,B; empty for none' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l priority -d 'From 0 (first) to 4, or critical, high, medium, low, backlog [default: 2]' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l owner -d 'Who should do it' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l spec -d 'Where it is specified' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l feature -d 'The feature that it is part of' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l estimate -d 'How large it is' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l notes -d 'Anything else' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l invariant -d 'What must stay true; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l rollback -d 'How to undo it' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l file -d 'A file that it touches; may be repeated' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l idempotency-key -d 'Makes a retry harmless: a second request with this key changes nothing' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand edit" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand edit" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand list" -l status -d 'Only these statuses, as A,B' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l owner -d 'Only this owner\'s' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l format -d 'How to print them' -r -f -a "text\t''
csv\t''
json\t''"
complete -c db-task -n "__fish_db_task_using_subcommand list" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand list" -l ready -d 'Only those that can be claimed now'
complete -c db-task -n "__fish_db_task_using_subcommand list" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand list" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand show" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand show" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand show" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand show" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand log" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand log" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand log" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand log" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand next" -l lease-seconds -d 'How long the claim lasts after the holder\'s last move [default: 4 hours]' -r
complete -c db-task -n "__fish_db_task_using_subcommand next" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand next" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand next" -l claim -d 'Claim it too, so that no one else gets it'
complete -c db-task -n "__fish_db_task_using_subcommand next" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand next" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l branch -d 'The branch that holds the work' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l base -d 'The branch that it will be merged into [default: the integration branch]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l test -d 'Run this instead of the configured command; a pass then counts only from a non-worker' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l timeout -d 'End the run after this long, as 90s or 10m [default: 30m]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l docs-only -d 'Run no tests; this too counts only from a non-worker'
complete -c db-task -n "__fish_db_task_using_subcommand verify" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand verify" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l quiet -d 'Print nothing unless there is an anomaly'
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand ship" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand ship" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand ship" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand ship" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand render" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand render" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand render" -l check -d 'Write nothing, and exit 1 unless both are current'
complete -c db-task -n "__fish_db_task_using_subcommand render" -l force -d 'Overwrite files that were edited by hand'
complete -c db-task -n "__fish_db_task_using_subcommand render" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand render" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand migrate" -s h -l help -d 'Print help'
complete -c db-task -n "__fish_db_task_using_subcommand repair" -l by -d 'Who is acting [default: the article author; in a linked worktree, with its name]' -r
complete -c db-task -n "__fish_db_task_using_subcommand repair" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c db-task -n "__fish_db_task_using_subcommand repair" -l json -d 'Print JSON'
complete -c db-task -n "__fish_db_task_using_subcommand repair" -s h -l help -d 'Print help'
