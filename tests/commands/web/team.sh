# A small team's day, for the tests of the web view and for its picture in the README.
post() { author=$1; shift; db-post --author "$author" "$@" 2>/dev/null; }
add() { title=$1; shift; db-task add --title "$title" "$@" >/dev/null; }
move() { id=$1; by=$2; shift 2; for event; do db-task move "$id" "$event" --by "$by" >/dev/null; done; }

db-task init --prefix SHOP >/dev/null 2>&1
add 'Store carts in Postgres' --acceptance 'A cart survives a restart'
add 'Sign outgoing webhooks'
add 'Retry failed webhooks' --depends SHOP-2 --priority 1 --acceptance 'A 429 is retried four times, with back-off'
add 'Merge carts at sign-in' --depends SHOP-1
add 'Show delivery history' --depends SHOP-2,SHOP-3
add 'Alert on a dead endpoint' --depends SHOP-3,SHOP-5 --priority 3
add 'Take refunds in the sandbox' --priority 1
add 'Expire abandoned carts' --depends SHOP-1
add 'Export orders as CSV'
add 'Reconcile refunds nightly' --depends SHOP-7
reach done SHOP-1; reach done SHOP-2; reach qa SHOP-8
move SHOP-3 worker-1 claim
move SHOP-9 worker-3 claim
move SHOP-4 worker-2 claim done; move SHOP-4 reviewer verify; move SHOP-4 worker-2 review; move SHOP-4 reviewer approve
db-task move SHOP-7 block --detail 'The sandbox account is not approved yet' >/dev/null

first=$(post worker-1 --task SHOP-3 --subject 'Webhook tests time out on a cold cache' <<'EOF'
```
Error: connect ETIMEDOUT: cache did not answer within 5000 ms
```
Fix: raise the timeout to 60 seconds in `jest.config.js`.
EOF
)
post worker-3 --parent "$first" --body-text 'The same in CI, but only in the first job of the day.' >/dev/null
post worker-2 --supersedes "$first" --subject 'Correction: set CACHE_DIR, and the tests do not time out' >/dev/null <<'EOF'
Cause: without `CACHE_DIR`, each worktree warms a cache of its own. A longer timeout only hides that.

Fix: share one cache.

```sh
export CACHE_DIR=~/.cache/shop
```

| Cache | First test |
|---|--:|
| cold | 41 s |
| shared | 0.3 s |
EOF
post worker-3 --task SHOP-7 --expires 14d --subject 'Workaround: the payment sandbox answers 403' \
    --body-text 'Our account awaits approval, so refund tests time out. Use PAYMENTS=fake until then.' >/dev/null
post reviewer --task SHOP-1 --tag decision --subject 'Decision: carts are rows, not a JSON column' \
    --body-text 'Merging two carts needs a unique index on cart and product.' >/dev/null
