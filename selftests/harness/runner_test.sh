#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh lets nothing pass but a whole plan of passes and listed skips.
. "$(dirname "$0")/../lib/ktap.sh"

# counts STATUS COUNTS SCRIPT [OPTION]...: what run.sh makes of a test that is this script.
counts() {
	local status=0

	printf '#!/bin/bash\n%s\n' "$3" >tree/toys/toy_test.sh
	chmod +x tree/toys/toy_test.sh
	tree/run.sh "${@:4}" >output || status=$?
	cat output
	equal "$1 # $2" "$status $(tail -n 1 output)"
}

# A function stops at its first failing command, not at its last.
early_failure() {
	# shellcheck disable=SC2016
	counts 1 "1 passed, 1 failed, 0 skipped" '. "$(dirname "$0")/../lib/ktap.sh"
		f() { false; true; }; ktap_check a f; ktap_check b true; ktap_done'
}

overdue() {
	echo timeout=1 >tree/toys/settings
	counts 1 "0 passed, 1 failed, 0 skipped" 'echo 1..1; exec sleep 1000'
	grep -q 'timed out' output
}

mkdir -p tree/toys
cp -r "$SELFTESTS"/{run.sh,lib} tree/
echo 'toys:toy_test.sh a-* b' >tree/targets.txt
echo timeout=300 >tree/toys/settings
echo 'a-* toy_test.sh needs *' >tree/toys/skips
SKIP='echo 1..1; echo "ok 1 needs luck # SKIP none"'

ktap_plan 10
ktap_check "a pass" counts 0 "1 passed, 0 failed, 0 skipped" 'echo 1..1; echo ok 1 a'
ktap_check "a failure that exits with 0" counts 1 "0 passed, 1 failed, 0 skipped" \
	'echo 1..1; echo not ok 1 a'
ktap_check "fewer results than planned" counts 1 "1 passed, 1 failed, 0 skipped" \
	'echo 1..2; echo ok 1 a'
ktap_check "silence" counts 1 "0 passed, 1 failed, 0 skipped" true
ktap_check "a crash after the last result" counts 1 "1 passed, 1 failed, 0 skipped" \
	'echo 1..1; echo ok 1 a; exit 3'
ktap_check "a listed skip" counts 0 "0 passed, 0 failed, 1 skipped" "$SKIP" --target a-1
ktap_check "a skip listed for another target" counts 1 "0 passed, 1 failed, 0 skipped" \
	"$SKIP" --target b
ktap_check "an unlisted skip of all" counts 1 "0 passed, 1 failed, 0 skipped" 'exit 4' --target a-1
ktap_check "a failure early in a function" early_failure
ktap_check "a timeout" overdue
ktap_done
