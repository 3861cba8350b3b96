use std::collections::BTreeSet;
use std::fs;

use super::*;

const SSH_CONFIG: &str = "Host work hub.me\n HostName github.com\n\
                          Host corp git.corp.example-2\n HostName git.corp.example\n\
                          Host git.corp.example\n HostName 10.0.0.5\n\
                          Host mine\n HostName box.example\n User one\n";

fn identity(url: &str) -> Option<Identity> {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join(".ssh")).unwrap();
    fs::write(home.path().join(".ssh/config"), SSH_CONFIG).unwrap();
    identify(&gix_url::parse(url).unwrap(), Some(home.path())).unwrap()
}

#[test]
fn the_addresses_of_one_repository_agree_and_no_others_do() {
    let repositories = [
        "git@github.com:O/R.git ssh://git@github.com:22/o/r git://github.com/o/r.git/ \
         https://user:pw@GitHub.com/o/r.git ssh://git@ssh.github.com:443/o/r.git \
         https://www.github.com/o/r org-12@github.com:o/r git@github.com-work:o/r work:o/r \
         git@hub.me:o/r http://local_proxy@127.0.0.1:4242/git/o/r",
        "http://github.com/o--r",
        "http://127.0.0.1:3000/git/o/r",
        "https://gitlab.com/g/r ssh://git@altssh.gitlab.com:443/g/r.git",
        "https://gitlab.com/scm/g/r git@gitlab.com:scm/g/r",
        "https://me@bitbucket.org/w/r.git ssh://git@altssh.bitbucket.org:443/w/r.git",
        "ssh://git@git.corp.example:7999/p/r.git https://me@git.corp.example/scm/P/r.git \
         https://git.corp.example/bitbucket/scm/p/r.git git@corp:p/r git@git.corp.example-2:p/r",
        "ssh://git@git.corp.example:7999/~me/r.git https://git.corp.example/scm/~me/r.git",
        "https://o@dev.azure.com/o/My%20P/_git/r git@ssh.dev.azure.com:v3/o/My%20P/r \
         https://o.visualstudio.com/My%20P/_git/r o@vs-ssh.visualstudio.com:v3/o/My%20P/r \
         https://o.visualstudio.com/DefaultCollection/My%20P/_git/_optimized/r \
         ssh://o@vs-ssh.visualstudio.com:22/My%20P/_ssh/r",
        "https://dev.azure.com/o/_git/r ssh://git@ssh.dev.azure.com/v3/o/r/r",
        "one@box.example:r ssh://one@box.example/~/r ssh://two@box.example/~one/r mine:r.git",
        "two@box.example:r",
        "one@box.example:/srv/r ssh://two@box.example/srv/r",
        "https://h.example/t/商店 git@h.example:t/商店.git https://h.example/t/%E5%95%86%E5%BA%97",
        "https://h.example/t/支付",
    ];
    let mut addresses = BTreeSet::new();
    for urls in repositories {
        let found = urls.split(' ').map(|url| identity(url).unwrap().address);
        let found: BTreeSet<_> = found.collect();
        assert_eq!(found.len(), 1, "{found:?}");
        addresses.extend(found);
    }
    assert_eq!(addresses.len(), repositories.len(), "{addresses:?}");
    assert!(identity("/srv/repo.git").is_none() && identity("file:///srv/repo.git").is_none());
}

#[test]
fn only_a_name_that_its_key_cannot_spell_has_a_suffix() {
    let key = |url| identity(url).unwrap().key.to_string();
    assert_eq!(key("git@github.com:Owner/Repo.git"), "github.com-owner-repo");
    assert_eq!(key("https://git.example.org:8443/a/b/c.d"), "git.example.org-a-b-c.d");
    assert_eq!(key("one@box.example:r"), "box.example-r");
    assert_eq!(key("https://h.example/x/c"), "h.example-x-c");
    let plus = identity("https://h.example/x/c++").unwrap();
    assert!(plus.key.as_str().starts_with("h.example-x-c-"));
    assert_eq!(plus.earlier_keys[0].as_str(), "h.example-x-c");
}
