# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_dev_board_global_optspecs
    string join \n board= project-key= all json h/help V/version
end

function __fish_dev_board_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_dev_board_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_dev_board_using_subcommand
    set -l cmd (__fish_dev_board_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c dev-board -n "__fish_dev_board_needs_command" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_needs_command" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_needs_command" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_needs_command" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c dev-board -n "__fish_dev_board_needs_command" -s V -l version -d 'Print version'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "setup" -d 'Install the hook, the MCP server and the skill for coding agents'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "serve" -d 'Show the articles and the task board in a browser, read-only'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "check" -d 'Report files that are not mail, duplicate ids, absent parents, abandoned drafts, rival corrections and strays'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "reindex" -d 'Build the search index again from the articles'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "notmuch-config" -d 'Print the path of a configuration with which notmuch reads the archive'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "hook" -d 'Answer one event of Claude Code or Codex, given as JSON on standard input'
complete -c dev-board -n "__fish_dev_board_needs_command" -f -a "mcp" -d 'Serve the archive and the task board as MCP tools, on standard input and output'
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l scripts -d 'Put links named db-post.sh and db-search.sh in this directory, for callers of the old scripts' -r -F
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l user -d 'Install for all of your projects, and not just this one'
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l remove -d 'Take out what setup put in'
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l dry-run -d 'Say what would change, and change nothing'
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand setup" -s h -l help -d 'Print help'
complete -c dev-board -n "__fish_dev_board_using_subcommand serve" -l port -d 'The port on 127.0.0.1; 0 takes any [default: 7411 if it is free]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand serve" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand serve" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand serve" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand serve" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand serve" -s h -l help -d 'Print help'
complete -c dev-board -n "__fish_dev_board_using_subcommand check" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand check" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand check" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand check" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand check" -s h -l help -d 'Print help'
complete -c dev-board -n "__fish_dev_board_using_subcommand reindex" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand reindex" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand reindex" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand reindex" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand reindex" -s h -l help -d 'Print help'
complete -c dev-board -n "__fish_dev_board_using_subcommand notmuch-config" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand notmuch-config" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand notmuch-config" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand notmuch-config" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand notmuch-config" -s h -l help -d 'Print help'
complete -c dev-board -n "__fish_dev_board_using_subcommand hook" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand hook" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand hook" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand hook" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand hook" -s h -l help -d 'Print help'
complete -c dev-board -n "__fish_dev_board_using_subcommand mcp" -l board -d 'The board within the project' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand mcp" -l project-key -d 'The project [default: from this git repository\'s origin]' -r
complete -c dev-board -n "__fish_dev_board_using_subcommand mcp" -l all -d 'Cover every project, as check and reindex do unless given --project-key'
complete -c dev-board -n "__fish_dev_board_using_subcommand mcp" -l json -d 'Print JSON'
complete -c dev-board -n "__fish_dev_board_using_subcommand mcp" -s h -l help -d 'Print help'
