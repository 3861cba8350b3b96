//! What the programs that agents run are for.

/// These show stored text or move about, so the errors in their output are quotations.
const VIEWERS: &str = ": [ [[ ag awk bat case cat cd column cut date db-post db-search dev-board df \
    diff done du echo egrep esac exit fd fi file find for grep head hexdump id jq less ls man more \
    nl notmuch od popd printenv printf ps pushd pwd read rg sed set sleep sort stat tail tee test tr \
    tree true type uname uniq wc which whoami";

const VIEWING_SUBCOMMANDS: [(&str, &str); 3] = [
    ("git", "blame diff grep log ls-files reflog rev-parse show status"),
    ("gh", "issue pr search"),
    ("db-task", "add doctor list log next show"),
];

/// These come before the program that a command runs.
const PREAMBLES: &str = "! { } bunx command do elif else env exec if nice nohup npx sudo then time timeout until uvx while xargs";

/// After a program, these make it run another: `uv run`, `bundle exec`, `python -m`.
const LAUNCHING_WORDS: &str = "-m dlx exec run";

/// As a program, a subcommand or a part of one, these change what is installed, set or running.
const SETUP_WORDS: &str = "activate add bootstrap chmod chown ci clean config configure createdb \
    download enable export fetch generate i init install kill ln login migrate pkill prune pull rebuild \
    reinstall remove reset restart seed set setup source start sync ulimit uninstall unset up update \
    upgrade use venv";

/// As a program's first argument, these only ask it something.
const QUESTIONS: &str = "--help --version -V -h -l -v freeze get help info list logs ls ps search \
    show status version view";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_viewer(program: &str, subcommand: &str) -> bool {
    let views =
        |(name, subcommands): &(&str, &str)| *name == program && is_in(subcommands, subcommand);
    is_in(VIEWERS, program) || VIEWING_SUBCOMMANDS.iter().any(views)
}

pub fn is_preamble(word: &str) -> bool {
    is_in(PREAMBLES, word)
}

pub fn is_launching_word(word: &str) -> bool {
    is_in(LAUNCHING_WORDS, word)
}

pub fn is_question(word: &str) -> bool {
    is_in(QUESTIONS, word)
}

/// `install`, but also `db:migrate`, `init-db` and `setup.sh`.
pub fn names_setup(word: &str) -> bool {
    word.split([':', '-', '_', '.', '/']).any(|part| is_in(SETUP_WORDS, part))
}
