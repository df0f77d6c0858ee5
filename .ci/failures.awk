# Prints, from the output of go test -v, what each failed or skipped test logged,
# and all that comes from the compiler or from a panic.
/^(panic: |fatal error: |# )/ { loose = 1 }
/^(ok|FAIL|\?)[ \t]/          { loose = 0; split("", logged); next }
loose                         { print; next }
/^=== /                       { test = $3; next }
/^ *--- (FAIL|SKIP): /        { print; printf "%s", logged[$3]; next }
/^ *--- PASS: /               { delete logged[$3]; next }
                              { logged[test] = logged[test] $0 "\n" }
