#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recording again makes up for few samples, and for nothing else.
# targets: host
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

INNER='u|program|inner|1'
WHOLE="$INNER u|program|outer|2"

judge_after_adding() {
	echo >>rounds
	printf '%s\n' "$@" >>stacks
	has_chain label "inner outer"
}

# ends_with STATUS ROUNDS LINE...: when each round adds these lines.
ends_with() {
	local status

	rm -f rounds
	status=$(trap - ERR && set +e && (until_enough judge_after_adding "${@:3}") >&2; echo $?)
	equal "$1 $2" "$status $(wc -l <rounds)"
}

ktap_check "few samples are added up" ends_with 0 3 "10 label $WHOLE"
ktap_check "a wrong name is final" ends_with 1 1 "1000 label $WHOLE" "1 label $INNER u|program|other|2"
ktap_check "a caller left out in silence is final" ends_with 1 1 "1000 label $WHOLE" "1 label $INNER"
ktap_check "2% of cut chains never pass" \
	ends_with "$TOO_FEW" "$MOST_ROUNDS" "98 label $WHOLE" "2 label $INNER CUT"
ktap_check "a cut in the kernel is not the program's" ends_with 0 1 "30 label k|vmlinux|f|3 CUT $WHOLE"
ktap_done
